// Lists the integer solutions of constraints exactly, as strided boxes.
#pragma once

#include <vector>

#include "sets/constraints.hpp"
#include "sets/strided_box.hpp"

namespace cnc {

// Visits disjoint boxes over the first `rank` variables. The other variables are existential. For example,
// i + j = 2 e gives two boxes with steps of 2: one for even i and j, and one for odd.
void scan_solutions(std::vector<Constraint> constraints, const Intervals& intervals, int rank,
                    const StridedVisitor& visit);

}  // namespace cnc
