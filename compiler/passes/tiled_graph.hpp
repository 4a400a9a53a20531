// The two-level IR: the plan of the tile graph, and a kernel for the inside of each stage's tiles.
#pragma once

#include <vector>

#include "loops/kernel.hpp"
#include "model/plan.hpp"
#include "passes/dataflow.hpp"
#include "passes/tiling.hpp"

namespace cncc::passes {

// One read of one step.
struct ReadNumber {
  int step = 0;
  int read = 0;
};

struct TiledGraph {
  Dataflow flow;
  std::vector<poly::AffineMap> bases;  // For each item: indices -> cell.
  cnc::Plan plan;
  std::vector<loops::Kernel> kernels;  // For each stage.
  std::vector<ReadNumber> rim_values;  // For each of the plan's rims, a read whose fallback fills it.
};

}  // namespace cncc::passes
