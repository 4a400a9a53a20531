// The change of basis that takes an item's indices to its cells.
#pragma once

#include <vector>

#include "passes/schedule.hpp"

namespace cncc::passes {

struct CellBasis {
  poly::AffineMap cell;  // From the item's indices. Unimodular.
  int aligned_stage = -1;
};

// The indices themselves, except that an item on a diagonal or a band is sheared until the box around it is as thin:
// m[i, i] has the cell (i, 0).
std::vector<CellBasis> thin_bases(const poly::Model& model, const Dataflow& flow);

// As above, but cells follow the axes of the stage that mainly writes them, so that what leaves a skewed tile is a box.
std::vector<CellBasis> choose_bases(const poly::Model& model, const Schedule& schedule);

}  // namespace cncc::passes
