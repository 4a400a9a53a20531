// Every run-time choice for one problem: tile sizes and placement, with their reasons.
#pragma once

#include <memory>
#include <vector>

#include "cost/tile_sizes.hpp"
#include "placement/placement.hpp"

namespace cnc {

class Layout {
 public:
  // Throws UsageError for tuning that does not fit the graph.
  Layout(const Problem& problem, const Tuning& tuning, const Machine& machine, int ranks, const FixedSizes& fixed = {});

  [[nodiscard]] const TileGraph& graph() const { return chosen_->graph; }
  [[nodiscard]] const Machine& machine() const { return machine_; }
  [[nodiscard]] const TileSizes& sizes(int stage) const { return chosen_->sizes[stage]; }
  [[nodiscard]] const Placement& placement(int stage) const { return chosen_->placements.stages[stage]; }
  [[nodiscard]] ExchangeKind kind(int channel) const { return chosen_->placements.kinds[channel]; }

  // Estimated.
  [[nodiscard]] double steps() const;

 private:
  // Tile sizes for some number of ranks, and the best placement of those tiles.
  struct Trial {
    Trial(const Problem& problem, const Tuning& tuning, const Machine& machine, const FixedSizes& fixed);

    int ranks;
    std::vector<TileSizes> sizes;
    TileGraph graph;
    std::optional<Survey> survey;
    Placements placements;
  };

  void spread(const Problem& problem, const Tuning& tuning, const PlacementRules& rules, const FixedSizes& fixed);

  Machine machine_;
  std::unique_ptr<Trial> chosen_;
};

}  // namespace cnc
