// One thread's view of the tile graph. Tiles that lie alike to the borders of their stage have the same edges, moved,
// so those are worked out once.
#pragma once

#include <map>
#include <vector>

#include "tiling/tile_graph.hpp"

namespace cnc {

class LocalGraph {
 public:
  explicit LocalGraph(const TileGraph& graph);

  // A small number that only tiles with the same surroundings share, or -1.
  int pattern(const Tile& tile);

  // As TileGraph's.
  void successors(const Tile& tile, std::vector<Edge>& edges);
  Index count_predecessors(const Tile& tile);
  bool is_source(const Tile& tile);

  // How many of the next tiles along the last axis certainly exist and have a predecessor.
  Index waiting_run(const Tile& tile);

 private:
  // One constraint of the domain, over a tile's index. Within the tile's reach, its left side stays between
  // value + lowest and value + highest.
  struct Border {
    Point factor{};
    Index constant = 0;
    Index lowest = 0;
    Index highest = 0;

    [[nodiscard]] Index value(const Point& index, int rank) const;
  };

  struct Pattern {
    int number = 0;
    Tile example;
    Index predecessors = 0;
    std::vector<Edge> successors;
  };

  struct Stage {
    std::vector<std::vector<Border>> pieces;  // None if nothing is remembered.
    std::vector<Box> irregular;               // Around the points whose edges are not shifts.
    std::optional<Box> inside;                // The indices that no border reaches, if they are a box.
    const Pattern* of_inside = nullptr;
    std::map<std::vector<Index>, Pattern> patterns;
    std::vector<Index> key;  // One number for each border.
    const std::pair<const std::vector<Index>, Pattern>* last = nullptr;
  };

  [[nodiscard]] Stage describe(int stage) const;
  static std::optional<Box> inside_of(const std::vector<Border>& borders, int rank);
  const Pattern* find(const Tile& tile);
  const Pattern* find_by_borders(Stage& stage, const Tile& tile);

  const TileGraph& graph_;
  std::vector<Stage> stages_;
  int patterns_ = 0;
};

}  // namespace cnc
