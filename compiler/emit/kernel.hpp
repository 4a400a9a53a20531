// Prints a kernel of the loop IR as the C++ function that runs one tile of its stage.
#pragma once

#include "emit/code_writer.hpp"
#include "passes/tiled_graph.hpp"

namespace cncc::emit {

// It is called stage0, stage1, ...
void write_kernel(CodeWriter& out, const ir::Graph& graph, const passes::TiledGraph& tiled, int stage);

}  // namespace cncc::emit
