// Lists a graph's tiles, or draws some evenly from a set of any shape, the same ones every time.
#pragma once

#include <functional>
#include <vector>

#include "tiling/tile_graph.hpp"

namespace cnc {

// Every edge runs forwards in this list. Nothing if there are more than `most`.
std::optional<std::vector<Tile>> ordered_tiles(const TileGraph& graph, std::size_t most);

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
