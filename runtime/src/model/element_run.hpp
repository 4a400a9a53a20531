#pragma once

#include <vector>

#include "cnc/types.hpp"

namespace cnc {

// Consecutive elements of a row-major array.
struct ElementRun {
  Index first = 0;
  Index count = 0;

  bool operator==(const ElementRun&) const = default;
};

// Sorts the runs, and joins those that meet.
void merge_runs(std::vector<ElementRun>& runs);

}  // namespace cnc
