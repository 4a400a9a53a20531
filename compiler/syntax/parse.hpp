// From source text to the AST.
#pragma once

#include "support/diagnostics.hpp"
#include "support/sources.hpp"
#include "syntax/ast.hpp"

namespace cncc::syntax {

// Reports each faulty statement once, and returns the others.
File parse(const Sources& sources, int file, Diagnostics& diagnostics);

}  // namespace cncc::syntax
