// The smallest example of a fault, for its message.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "poly/model.hpp"

namespace cncc::poly {

struct Witness {
  std::vector<isl::val> sizes;
  std::vector<isl::val> point;
};

// The sizes with the least sum at which `faults` has a point, and its first point there. The set must not be empty,
// and must be bounded at fixed sizes.
Witness smallest(const isl::set& faults);

// " when N = 1, T = 2", or nothing for a graph without sizes.
std::string when(const ir::Graph& graph, std::span<const isl::val> sizes);

// "(relax : 1, 0)" and "[u : 0, -1]". Each takes the values that it needs from the front of `values`.
std::string take_instance(const ir::Step& step, std::span<const isl::val>& values);
std::string take_item(const ir::Item& item, std::span<const isl::val>& values);

}  // namespace cncc::poly
