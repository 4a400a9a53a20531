// Finds a small modular mapping, basis included, that keeps conflicting values in different cells.
#pragma once

#include <optional>
#include <string>

#include "poly/isl.hpp"
#include "poly/lattice.hpp"

namespace cncc::poly {

struct FoldProblem {
  isl::set conflicts;      // From conflict_differences.
  isl::set sizes;          // The parameter values that the mapping must serve.
  isl::set typical_sizes;  // One of them, at which mappings are compared.

  // With this, the search takes the first mapping that has fewer cells there. Otherwise it takes the smallest.
  std::optional<double> wanted_cells;
};

struct Fold {
  std::optional<ModularMapping> mapping;  // Proved. Every row has a modulus, positive at all the sizes.
  std::string reason;                     // Why there is no mapping, or why the search stopped early; else empty.
};

Fold fold(const FoldProblem& problem, unsigned long budget = 50'000'000);

}  // namespace cncc::poly
