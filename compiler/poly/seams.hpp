// Lets a loop over time keep its rounds together although its outermost index wraps.
//
// A step that reads `u[t-1, i-1, j]` through a wrap reaches across the whole of i, so no round could start before the
// last has ended. Two small steps instead copy the rows that are read across the seam to `u[t, -1, j]` and
// `u[t, N, j]`. The large step then reads only from near by, and a chain of phases puts off just the rows at the seam.
#pragma once

#include <optional>

#include "poly/model.hpp"

namespace cncc::poly {

// Nothing if no item gains from it. Throws TooComplex.
std::optional<ir::Graph> with_seam_copies(const Model& model);

}  // namespace cncc::poly
