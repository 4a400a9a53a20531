// One version of an open file, after all of the front end but the proofs.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "ir/graph.hpp"
#include "lsp/symbols.hpp"
#include "support/diagnostics.hpp"

namespace cncc::lsp {

struct Document {
  // The files that it uses are read from the disk.
  Document(const std::filesystem::path& path, std::string text, std::vector<std::filesystem::path> folders);

  // The same file with other contents.
  [[nodiscard]] Document with_text(std::string text) const { return {source().path(), std::move(text), search_paths}; }

  [[nodiscard]] const SourceFile& source() const { return sources.file(0); }

  std::vector<std::filesystem::path> search_paths;
  Sources sources;
  Diagnostics diagnostics;
  std::optional<ir::Graph> graph;  // None after an error.
  std::vector<Symbol> symbols;
  bool parsed = false;  // With no syntax error, so that `symbols` has every mention.
};

// The document's own diagnostics, and one on a `use` line for each error in a used file. All have a range.
std::vector<Diagnostic> shown_diagnostics(const Document& document, const Diagnostics& diagnostics);

}  // namespace cncc::lsp
