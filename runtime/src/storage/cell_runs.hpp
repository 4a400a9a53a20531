// The union of strided boxes, as runs of cells.
#pragma once

#include <span>
#include <vector>

#include "storage/super_item.hpp"

namespace cnc {

// Positions first + repeat * period + offset, for each repeat below `repeats` and each offset below `length`.
struct CellRun {
  Index first = 0;
  Index length = 0;
  Index repeats = 1;
  Index period = 0;

  bool operator==(const CellRun&) const = default;
};

// The positions of the boxes' cells in `layout`, which is dense and holds them all. The runs are sorted and disjoint,
// and the same cells always give the same runs.
std::vector<CellRun> runs_of(std::span<const StridedBox> boxes, View layout);

// Visits dense boxes that hold just the boxes' cells. Boxes that fill each other's gaps come out as whole rows.
void for_each_joined(std::span<const StridedBox> boxes, const BoxVisitor& visit);

}  // namespace cnc
