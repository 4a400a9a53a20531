// The tile graph, computed on demand and never stored.
//
// Whether two tiles have an edge is one function of the pair. Predecessors and successors are both candidates
// filtered by it, so they always agree. An edge may carry no value, but no value lacks an edge.
#pragma once

#include <optional>
#include <vector>

#include "tiling/tiling.hpp"

namespace cnc {

struct Tile {
  int stage = 0;
  Index number = 0;
  Point index;
  Box box;  // Clipped to the stage's points.
};

struct Edge {
  Tile tile;  // The other end.
  int channel = 0;
  Box cells;        // Around those that it carries.
  Index count = 1;  // It stands for so many, if their partial values were added on the way.
};

class TileGraph {
 public:
  TileGraph(const Problem& problem, std::vector<Tiling> tilings) : problem_(problem), tilings_(std::move(tilings)) {}

  [[nodiscard]] const Problem& problem() const { return problem_; }
  [[nodiscard]] const Tiling& tiling(int stage) const { return tilings_[stage]; }
  [[nodiscard]] int stages() const { return static_cast<int>(tilings_.size()); }

  void place(int stage, std::vector<Share> shares) { tilings_[stage].place(std::move(shares)); }

  // None if it certainly holds no point. Such a tile is not in the graph.
  [[nodiscard]] std::optional<Tile> tile(int stage, const Point& index) const;
  [[nodiscard]] int owner(const Tile& tile) const { return tilings_[tile.stage].owner(tile.index); }

  // Both replace `edges`, in an order that depends only on the tile.
  void successors(const Tile& tile, std::vector<Edge>& edges) const;
  void predecessors(const Tile& tile, std::vector<Edge>& edges) const;

  [[nodiscard]] Index count_predecessors(const Tile& tile) const;
  [[nodiscard]] bool is_source(const Tile& tile) const;

  // The cells that the channel may carry from one box of points to another.
  [[nodiscard]] static Hull carried(const Channel& channel, const Box& writer, const Box& reader);

  // The schedule's order: every edge follows it. Tiles of two stages meet at the first level of the tree at which
  // they differ; `later_stage_first` reverses the order of sibling stages there.
  [[nodiscard]] bool before(const Tile& a, const Tile& b, bool later_stage_first = false) const;

 private:
  // Stops when `visit` returns false.
  template <class Visit>
  void for_each_edge(const Tile& tile, bool outgoing, const Visit& visit) const;

  const Problem& problem_;
  std::vector<Tiling> tilings_;
};

}  // namespace cnc
