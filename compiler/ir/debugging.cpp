#include "ir/debugging.hpp"

#include "ir/expressions.hpp"

namespace cncc::ir {

void mark_for_debugging(Graph& graph, Debugging debugging) {
  graph.debugging = debugging;
  for (CoarseStep& coarse : graph.coarse_steps) {
    if (debugging.traps_nan) coarse.condition = any({});
  }
  for (Nested& nested : graph.nested) {
    auto marked = std::make_shared<Graph>(*nested.graph);
    mark_for_debugging(*marked, debugging);
    nested.graph = std::move(marked);
  }
}

}  // namespace cncc::ir
