// Marks a graph for the build options --trap-nan and --debug.
#pragma once

#include "ir/graph.hpp"

namespace cncc::ir {

// Also marks the graphs that are nested in it. A graph that traps NaNs never chooses a coarse step: the blocks of one
// may hold anything in the cells that are not kept, and only a fine step has a tag to report.
void mark_for_debugging(Graph& graph, Debugging debugging);

}  // namespace cncc::ir
