#pragma once

#include <string>

#include "lsp/proof.hpp"

namespace cncc::lsp {

// Markdown about a symbol. `verdict` is null while the proofs run.
std::string hover_text(const Document& document, const Symbol& symbol, const Verdict* verdict);

}  // namespace cncc::lsp
