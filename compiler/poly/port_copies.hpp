// Leaves out the copy at a port of a used graph wherever no one could notice.
//
// A port `B[i] = A[t, i]` is dropped by giving one of its two items the other's name: either the readers of B read A,
// or the writers and readers of A use B. That needs the same type on both sides, that every read still finds an item
// exactly where it found one before, and that each view keeps its coordinates.
#pragma once

#include <optional>

#include "poly/model.hpp"

namespace cncc::poly {

// Nothing if every copy must stay. Throws TooComplex.
std::optional<ir::Graph> without_port_copies(const Model& model);

}  // namespace cncc::poly
