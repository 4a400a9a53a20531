// Which coarse step, if any, stands in for a tile, and the cells of its blocks there.
#pragma once

#include <optional>

#include "geometry/tile_graph.hpp"

namespace cnc {

struct CoarseChoice {
  int step = 0;  // Among the stage's coarse steps.
  std::vector<Index> bounds;
  Index replaced = 0;  // Step instances.
};

// The first for the CPU whose condition holds. None for a tile without steps.
std::optional<CoarseChoice> choose_coarse(const TileGraph& graph, const Tile& tile);

// It may be empty.
Box block_cells(const CoarsePlan::Cells& cells, std::span<const Index> sizes, std::span<const Index> bounds);

}  // namespace cnc
