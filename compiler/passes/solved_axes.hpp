// Axes from isl's scheduler, for the groups that no simple skew orders.
#pragma once

#include <optional>
#include <vector>

#include "passes/group.hpp"

namespace cncc::passes {

struct SolvedAxes {
  std::vector<Axis> axes;  // Together they order every link. Each adds something to those before it.
  int band = 0;            // This many at the front may be tiled.
};

// None if isl finds no schedule. If that is for lack of time, `gave_up` is set.
std::optional<SolvedAxes> solve_axes(const Group& group, const isl::set& context, bool& gave_up);

}  // namespace cncc::passes
