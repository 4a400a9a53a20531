#pragma once

#include "cnc/types.hpp"

namespace cnc {

// Consecutive elements of a row-major array.
struct ElementRun {
  Index first = 0;
  Index count = 0;
};

}  // namespace cnc
