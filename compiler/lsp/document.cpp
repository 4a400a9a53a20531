#include "lsp/document.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "sema/analyse.hpp"
#include "support/limits.hpp"
#include "syntax/parse.hpp"

namespace cncc::lsp {

Document::Document(const std::filesystem::path& path, std::string text, std::vector<std::filesystem::path> folders)
    : search_paths(std::move(folders)) {
  if (text.size() > limits::source_bytes) {
    sources.add(path, "");
    diagnostics.report(Code::limit, {}, fmt::format("this file is larger than {} bytes", limits::source_bytes));
    return;
  }
  // An editor that sends the byte-order mark counts it as a character.
  if (text.starts_with("\xEF\xBB\xBF")) text.replace(0, 3, " ");
  graph = sema::analyse(sources.add(path, text), search_paths, sources, diagnostics);

  Diagnostics syntax_errors;
  symbols = index_symbols(sources, syntax::parse(sources, 0, syntax_errors));
  parsed = !syntax_errors.has_errors();
}

std::vector<Diagnostic> shown_diagnostics(const Document& document, const Diagnostics& diagnostics) {
  std::vector<Diagnostic> shown;
  for (Diagnostic diagnostic : diagnostics.all()) {
    SourceRange range = diagnostic.range.value_or(SourceRange{});
    if (range.file != 0) {
      if (info(diagnostic.code).severity == Severity::warning) continue;
      diagnostic.notes.insert(diagnostic.notes.begin(), {range, "in the used graph"});
      while (range.file != 0) range = *document.sources.file(range.file).used_at();
    }
    diagnostic.range = range;
    const auto is_same = [&](const Diagnostic& other) {
      return other.range->begin == range.begin && other.message == diagnostic.message;
    };
    if (shown.size() < limits::errors_shown && std::ranges::none_of(shown, is_same)) shown.push_back(diagnostic);
  }
  return shown;
}

}  // namespace cncc::lsp
