#pragma once

#include <string>

#include "passes/tiling.hpp"

namespace cncc::emit {

// One C++ file that defines `const cnc::Program <namespace_name>::program`, and no other external name of its own.
// A GPU runs only the tiled plan, so a program for one leaves out the plain plan if that could round sums otherwise.
std::string tiled_definitions(const poly::Model& model, const passes::Plans& plans, const std::string& namespace_name,
                              bool for_gpu = false);

// The same, with a `main`.
std::string tiled_program(const poly::Model& model, const passes::Plans& plans);

}  // namespace cncc::emit
