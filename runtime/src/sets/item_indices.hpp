// From an item's cells, which depend on the plan, to its own indices, which do not.
#pragma once

#include <span>

#include "model/plan.hpp"
#include "sets/strided_box.hpp"

namespace cnc {

// The least box around the indices of the cells.
Box index_hull(const ItemPlan& item, std::span<const Index> sizes, const Box& cells);

// Visits disjoint boxes that hold exactly those indices. A sheared box gives one for each of its slices.
void for_each_index_box(const ItemPlan& item, std::span<const Index> sizes, const StridedBox& cells,
                        const StridedVisitor& visit);

}  // namespace cnc
