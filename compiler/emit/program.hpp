#pragma once

#include <string>

#include "passes/tiling.hpp"

namespace cncc::emit {

// One C++ file that defines `const cnc::Program <namespace_name>::program`, and no other external name of its own.
std::string tiled_definitions(const poly::Model& model, const passes::TiledGraph& tiled,
                              const std::string& namespace_name);

// The same, with a `main`.
std::string tiled_program(const poly::Model& model, const passes::TiledGraph& tiled);

}  // namespace cncc::emit
