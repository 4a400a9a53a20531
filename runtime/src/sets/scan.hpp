// Lists the integer solutions of constraints exactly, as boxes.
#pragma once

#include <functional>
#include <vector>

#include "sets/constraints.hpp"

namespace cnc {

// Visits disjoint boxes over the first `rank` variables. The other variables are existential.
void scan_solutions(std::vector<Constraint> constraints, const Intervals& intervals, int rank,
                    const std::function<void(const Box&)>& visit);

}  // namespace cnc
