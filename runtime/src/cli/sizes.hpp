// Settles a run's sizes from the command line, the inputs' shapes and the defaults, in that order.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "cli/size_solver.hpp"
#include "model/signature.hpp"

namespace cnc {

struct InputShape {
  int input = 0;
  std::string label;         // What messages call it.
  std::vector<Index> shape;  // With as many axes as the input has.
};

// Throws UsageError if a size is left open, and RunError if the sizes, the shapes and `require` disagree.
// `derive` fills in the derived sizes, once the requirements that need none of them are known to hold.
std::vector<Index> settle_sizes(const Signature& signature, const PartialSizes& given,
                                const std::vector<InputShape>& shapes,
                                const std::function<void(std::vector<Index>& sizes)>& derive = {});

// Such as `N = 3, T = 100`.
std::string sizes_text(const Signature& signature, const std::vector<Index>& sizes);

}  // namespace cnc
