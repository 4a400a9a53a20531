// Draws tiles evenly from a set of any shape, the same ones every time.
#pragma once

#include <functional>
#include <vector>

#include "tiling/tile_graph.hpp"

namespace cnc {

struct SampledTile {
  Tile tile;
  double weight = 0;  // How many tiles it stands for.
};

// The set holds the tiles whose points `clip` leaves something of. If it has at most `count`, all are returned.
std::vector<SampledTile> sample_tiles(const TileGraph& graph, int stage, const std::function<bool(Box&)>& clip,
                                      int count);

// Estimates how many points of a clipped box `clip` keeps, from `draws` of them.
double count_points(const Box& within, const std::function<bool(Box&)>& clip, int draws);

}  // namespace cnc
