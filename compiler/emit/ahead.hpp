// The user's C++ that belongs to no step: `let`, `require`, and the functions of reductions. It is the same in a tiled
// program and in the reference of `cncc verify`, and comes ahead of the bodies in both.
#pragma once

#include <string>
#include <vector>

#include "emit/code_writer.hpp"

namespace cncc::emit {

// The headers that only some graphs need.
std::vector<std::string> further_headers(const ir::Graph& graph);

// Defines the operator that `custom_reduction` names, for each item that has its own.
void write_combiners(CodeWriter& out, const ir::Graph& graph);
std::string custom_reduction(int item);

// Defines a function for cnc::Program::derive, and returns its name, or `nullptr` if there is no need for one.
std::string write_derivations(CodeWriter& out, const ir::Graph& graph);

}  // namespace cncc::emit
