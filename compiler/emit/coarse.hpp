// The functions through which the runtime calls coarse steps.
#pragma once

#include "emit/code_writer.hpp"
#include "passes/tiled_graph.hpp"

namespace cncc::emit {

// Defines the array coarse0, coarse1, ... of that stage. The stage must have coarse steps.
void write_coarse_steps(CodeWriter& out, const ir::Graph& graph, const passes::TiledGraph& tiled, int stage);

}  // namespace cncc::emit
