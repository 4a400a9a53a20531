// Every run-time choice for one problem: tile sizes and placement, with their reasons.
#pragma once

#include <vector>

#include "geometry/placement.hpp"
#include "geometry/tile_sizes.hpp"

namespace cnc {

class Layout {
 public:
  // Throws UsageError for tuning that does not fit the graph.
  Layout(const Problem& problem, const Tuning& tuning, const Machine& machine, int ranks);

  [[nodiscard]] const TileGraph& graph() const { return graph_; }
  [[nodiscard]] const Machine& machine() const { return machine_; }
  [[nodiscard]] const TileSizes& sizes(int stage) const { return sizes_[stage]; }
  [[nodiscard]] const Placement& placement(int stage) const { return placements_[stage]; }

  // Estimated.
  [[nodiscard]] double steps() const;

 private:
  Machine machine_;
  std::vector<TileSizes> sizes_;
  TileGraph graph_;
  std::vector<Placement> placements_;
};

}  // namespace cnc
