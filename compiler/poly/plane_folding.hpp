// Folds the scratch buffer of a kernel that streams its tile plane by plane.
//
// A value has coordinates (w, p1..pn), n >= 0, and pn is the vector loop. For each w in order, the kernel
//   loads     any cells of plane w that it does not compute,
//   computes  plane w, one statement after another,
//   stores    any cells of plane w.
// The instances of a statement are unordered, except that each does all its reads before its write.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "poly/isl.hpp"

namespace cncc::poly {

// Instance (w, p) of the statement reads the value at (w, p) - distance.
struct PlaneRead {
  int statement = 0;                   // Its position in the order of statements.
  std::vector<std::int64_t> distance;  // n + 1 entries, the first not negative.
};

struct PlaneProblem {
  int plane_dimensions = 0;
  std::vector<int> writers;  // The statements whose instance (w, p) writes value (w, p).
  std::vector<PlaneRead> reads;
  bool load_after_compute = false;  // Allows updates in place. Only for kernels that read no loaded cell of plane w.
  int ordered_loops = 0;            // This many of p1..pn run in lexicographic order within a statement; pn never does.
};

// Value (w, p) lives in plane `w mod planes`, at position p - shift * floor(w / planes), for every tile size.
struct PlaneFold {
  int planes = 1;
  std::vector<std::int64_t> shift;  // n entries.
  std::string reason;               // Why the search was given up; empty if it was not.
};

// The fewest planes, then the shortest shift. If the budget is spent: one plane more than the longest read, unshifted.
// Throws std::invalid_argument for a read that breaks the rules above.
PlaneFold fold_planes(isl::ctx context, const PlaneProblem& problem, unsigned long budget = 2'000'000);

}  // namespace cncc::poly
