#pragma once

#include <stdexcept>
#include <string>
#include <vector>

#include "lsp/document.hpp"

namespace cncc::lsp {

struct Edit {
  SourceRange range;
  std::string text;
};

// Its message is for the user.
struct Refusal : std::runtime_error {
  using std::runtime_error::runtime_error;
};

// The edits, in source order. Throws Refusal unless the graph would mean what it did.
std::vector<Edit> rename_symbol(const Document& document, const Symbol& symbol, const std::string& name);

std::string edited(const std::string& text, const std::vector<Edit>& edits);

}  // namespace cncc::lsp
