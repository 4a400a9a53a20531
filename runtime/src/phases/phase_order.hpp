// Lists the phases of a plan in the order in which plain loops would run them.
#pragma once

#include <functional>
#include <vector>

#include "sets/problem.hpp"

namespace cnc {

// One stage at one value of its sequential axes.
struct Phase {
  int stage = 0;
  Box box;            // Around its points.
  double points = 0;  // Estimated.
};

void for_each_phase(const Problem& problem, const std::function<void(const Phase&)>& visit);

}  // namespace cnc
