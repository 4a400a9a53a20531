// Proposes the next row of a modular mapping, from the convex pieces of a conflict set.
#pragma once

#include <vector>

#include "poly/folding.hpp"
#include "poly/lattice.hpp"

namespace cncc::poly {

struct RowCandidate {
  MappingRow row;
  double typical_modulus = 0;
};

// Rows that tell some of `conflicts` apart, each with a modulus above |m . d| for all of them, smallest modulus first.
std::vector<RowCandidate> candidate_rows(const isl::set& conflicts, const FoldProblem& problem);

}  // namespace cncc::poly
