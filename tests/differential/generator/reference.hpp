// What a random graph computes, worked out here with no compiler in between.
#pragma once

#include "differential/generator/random_graph.hpp"

namespace cncc::test {

struct ArrayValues {
  std::vector<ir::Index> shape;
  int element_bytes = 0;
  std::string numpy_type;
  std::string data;  // Row-major, little-endian.
};

struct Expectation {
  std::vector<ArrayValues> inputs;  // Made up.
  std::vector<ArrayValues> outputs;
  ir::Index steps = 0;
};

// Throws std::logic_error if an item is written twice, or is read without a fallback before it is written.
Expectation expectation(const RandomGraph& random, const std::vector<ir::Index>& sizes);

// Whether, at middling sizes, it runs a fair number of steps and the first of them affects an output.
bool shows_its_work(const RandomGraph& random);

}  // namespace cncc::test
