#pragma once

#include <string>
#include <vector>

#include "passes/tiling.hpp"

namespace cncc::emit {

// One of a graph's nested graphs, as it is built.
struct NestedPlans {
  const poly::Model* model = nullptr;
  passes::Plans plans;
  std::vector<NestedPlans> nested;
};

// One C++ file that defines `const cnc::Program <namespace_name>::program`, and no other external name of its own.
// A GPU runs only the tiled plan, so a program for one leaves out the plain plan if that could round sums otherwise.
std::string tiled_definitions(const poly::Model& model, const passes::Plans& plans, const std::string& namespace_name,
                              bool for_gpu = false, const std::vector<NestedPlans>& nested = {});

// The same, with a `main`.
std::string tiled_program(const poly::Model& model, const passes::Plans& plans,
                          const std::vector<NestedPlans>& nested = {});

}  // namespace cncc::emit
