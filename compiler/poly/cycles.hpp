// Looks for step instances that wait for one another, to show to the graph's author.
#pragma once

#include <optional>
#include <vector>

#include "poly/model.hpp"

namespace cncc::poly {

struct Cycle {
  struct Instance {
    int step = 0;
    std::vector<isl::val> tag;
  };

  std::vector<isl::val> sizes;
  std::vector<Instance> instances;  // Each waits for the next, and the last for the first.
  int read = 0;                     // Through which the first waits.
};

// Finds short cycles at any size, and cycles of any length at small sizes. Finding none proves nothing.
std::optional<Cycle> find_cycle(const Model& model);

}  // namespace cncc::poly
