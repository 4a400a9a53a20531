#pragma once

#include <string>

#include "passes/tiling.hpp"

namespace cncc::emit {

// One C++ file, with a `main`, that runs the graph tiled. Throws passes::ScheduleError.
std::string tiled_program(const poly::Model& model, const passes::TiledGraph& tiled);

}  // namespace cncc::emit
