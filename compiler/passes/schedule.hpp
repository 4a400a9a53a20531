// Stages and their axes: the result of scheduling.
#pragma once

#include <string>
#include <vector>

#include "model/plan.hpp"
#include "passes/group.hpp"
#include "passes/tiling.hpp"

namespace cncc::passes {

// Every dependence within a stage runs forwards on its axes, taken in order, or else follows the statements' order.
// On each tiled axis, none that the sequential axes leave level runs backwards.
struct Stage {
  std::vector<int> path;
  std::vector<cnc::AxisPlan> axes;
  std::vector<Statement> statements;  // The affine axes of each tell its instances apart.
  int dominant = 0;
  bool directed = false;
  std::vector<ir::Expr> default_sizes;
  std::vector<cnc::PlacePlan> places;
  std::vector<std::string> notes;
};

struct Schedule {
  Dataflow flow;
  std::vector<Stage> stages;  // Producers come before consumers, within one value of the axes that they share.
};

}  // namespace cncc::passes
