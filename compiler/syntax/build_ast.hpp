// From ANTLR's parse tree to the AST.
#pragma once

#include <CnCParser.h>

#include "support/diagnostics.hpp"
#include "syntax/ast.hpp"
#include "syntax/lexer.hpp"

namespace cncc::syntax {

// Adds one statement to `file`. Returns the fault, if it has one that the grammar lets through.
std::optional<Diagnostic> add_statement(CnCParser::StatementContext* statement, const Tokens& tokens, File& file);

}  // namespace cncc::syntax
