// Turns a statement's sites into the loads and stores of a call, for the CPU's kernels and the GPU's alike.
#pragma once

#include <functional>

#include "loops/kernel.hpp"
#include "passes/buffers.hpp"

namespace cncc::passes {

struct CallBuilder {
  const ir::Graph& graph;
  const Dataflow& flow;
  const PlacedStage& placed;
  const StageBuffers& buffers;

  std::function<loops::Place(const Site&, int buffer)> place;
  std::function<cnc::Expr(const cnc::Expr&)> in_loops;  // From an expression over a point's axes.

  // If set, finds a load's usual choice among those sites.
  std::function<std::optional<int>(const std::vector<int>& sites, bool falls_back)> usual;

  // For the statement's instances among `points`.
  [[nodiscard]] loops::Call build(const PlacedStatement& statement, const isl::set& points) const;
};

// Whether a point of `known` is in `holds`, in the fewest tests.
cnc::Expr membership(const isl::set& holds, const isl::set& known);

}  // namespace cncc::passes
