#pragma once

#include <string>

#include "syntax/ast.hpp"

namespace cncc::driver {

// The tree as indented text, with expressions in prefix form so that their grouping shows.
std::string ast_dump(const syntax::File& file);

}  // namespace cncc::driver
