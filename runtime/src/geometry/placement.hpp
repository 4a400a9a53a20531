// Chooses the rank grid and how each stage's tiles are dealt out to it.
#pragma once

#include <string>
#include <vector>

#include "geometry/tile_graph.hpp"
#include "model/tuning.hpp"

namespace cnc {

struct Placement {
  std::vector<Share> shares;  // One for each sequential or tiled axis.
  std::string reason;
};

// Throws UsageError for a `--grid` or a `--place` that does not fit.
std::vector<Placement> choose_placements(const TileGraph& graph, const Tuning& tuning, int ranks);

// A tile deep in the stage's domain, if one is found.
std::optional<Tile> typical_tile(const TileGraph& graph, int stage);

}  // namespace cnc
