// Chooses the order of a tile's loops, so that the innermost one carries no dependence and moves by unit strides.
#pragma once

#include <vector>

#include "passes/buffers.hpp"

namespace cncc::passes {

struct LoopOrder {
  std::vector<int> loops;   // The axes that are not sequential, outermost first.
  std::vector<Index> wave;  // If not empty, the first loop runs over wave . point, and that loop's axis follows.
  int shared = 0;           // The loops that all statements run in together.

  std::vector<int> statements;  // In the order in which they run within those.

  // For each statement, whether a dependence on itself is left within the shared loops, or within the innermost.
  std::vector<bool> ordered;
  std::vector<bool> serial;

  bool crosses_rows = false;  // Each iteration of the innermost loop is in another row of memory.

  // A statement's position in `statements`.
  [[nodiscard]] int turn_of(int statement) const;

  // How a point moves from one iteration of the innermost loop to the next.
  [[nodiscard]] std::vector<Index> step(int axes) const;
};

// `streamed` says which buffers fold to planes if there is a wave.
LoopOrder choose_loop_order(const PlacedStage& placed, const StageBuffers& buffers, const std::vector<bool>& streamed,
                            const std::vector<CellBasis>& bases);

// The statements' order within those loops, which have no wave.
LoopOrder order_with(const PlacedStage& placed, const StageBuffers& buffers, const std::vector<int>& loops);

// How the site's cell moves when its point moves by `step`. None if that is not constant.
std::optional<std::vector<Index>> cell_step(const Site& site, const std::vector<Index>& step);

}  // namespace cncc::passes
