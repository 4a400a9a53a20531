#pragma once

#include <optional>
#include <string>
#include <vector>

#include "lsp/document.hpp"

namespace cncc::lsp {

struct Completion {
  std::string word;
  std::optional<Symbol::Kind> kind;  // None for a keyword.
  std::string detail;
};

// The words that may stand at the offset. The editor picks those that match what has been typed.
std::vector<Completion> completions(const Document& document, std::size_t offset);

}  // namespace cncc::lsp
