// Which coarse step, if any, stands in for a tile, and the cells of its blocks there.
#pragma once

#include <optional>

#include "tiling/tile_graph.hpp"

namespace cnc {

struct CoarseChoice {
  int step = 0;  // Among the stage's coarse steps.
  std::vector<Index> bounds;
  Index replaced = 0;  // Step instances.
};

// The first for the CPU whose condition holds. None for a tile without steps.
// With `on_gpu`, the first of all whose condition holds, if that one is for the GPU.
std::optional<CoarseChoice> choose_coarse(const TileGraph& graph, const Tile& tile, bool on_gpu = false);

// The bounds of a coarse step's spans for a box of points.
std::vector<Index> coarse_bounds(const Problem& problem, const StageSpace& stage, const Box& box);

// For a stage with coarse steps, or with a kernel for the GPU.
Index count_instances(const StageSpace& stage, const Box& box);

// It may be empty.
Box block_cells(const CoarsePlan::Cells& cells, std::span<const Index> sizes, std::span<const Index> bounds);

}  // namespace cnc
