// What to say about a statement that does not parse.
#pragma once

#include "support/diagnostics.hpp"
#include "syntax/lexer.hpp"

namespace cncc::syntax {

struct SyntaxError {
  Diagnostic diagnostic;
  std::size_t token = 0;         // The first that no statement could have there.
  bool lacks_semicolon = false;  // The statement was complete at the end of the line before.
};

// Explains why no statement starts at token `start`. `rule` is the statement rule of `grammar`.
SyntaxError explain_syntax_error(const Tokens& tokens, std::size_t start, const antlr4::Recognizer& grammar,
                                 std::size_t rule);

}  // namespace cncc::syntax
