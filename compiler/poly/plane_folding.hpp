// Folds the scratch buffer of a kernel that streams its tile plane by plane.
//
// A value has coordinates (w, p1..pn), n >= 1. The vector loop runs along pn, and the others name a row. For each w in
// order, the kernel
//   loads     any cells of plane w that it does not compute,
//   computes  plane w, one statement after another,
//   stores    any cells of plane w.
#pragma once

#include <cstdint>
#include <optional>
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
  int plane_dimensions = 1;
  std::vector<int> writers;  // The statements whose instance (w, p) writes value (w, p).
  std::vector<PlaneRead> reads;
  bool load_after_compute = false;  // Allows updates in place. Only for kernels that read no loaded cell of plane w.
  bool ordered_rows = false;        // A statement takes its rows in lexicographic order. Lanes are never ordered.
  bool repeats = false;             // An instance may run twice, so its reads do not all precede its write.
  std::optional<int> load_before;   // If set, the load comes just before this statement, the first to read plane w.
};

// Value (w, p) lives in plane `w mod planes`, in row (p1..pn-1) - shift * floor(w / planes), for every tile size. It
// keeps its place in the row, so rows stay aligned and never wrap.
struct PlaneFold {
  int planes = 1;
  std::vector<std::int64_t> shift;  // n - 1 entries.
  std::string reason;               // Why the search was given up; empty if it was not.
};

// As many planes as the longest read looks back, with the shift that `fold` finds if one is needed. Otherwise one more.
// Throws std::invalid_argument for a read that breaks the rules above.
PlaneFold fold_planes(isl::ctx context, const PlaneProblem& problem, unsigned long budget = 5'000'000);

}  // namespace cncc::poly
