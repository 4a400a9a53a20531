// Predicts the device memory and the time that a stage's tiles take on a GPU, and chooses their sizes.
#pragma once

#include <optional>

#include "cost/tile_cost.hpp"
#include "gpu/kernels.hpp"

namespace cnc::gpu {

constexpr double per_bus_byte = 3e-11;  // Seconds, reasoned and not measured.

class StageCost {
 public:
  using Sizes = std::vector<Index>;

  // The stage has points, and either a kernel or coarse steps `on gpu`. It may use `memory` bytes on each rank.
  StageCost(const Problem& problem, int stage, const LoadedStage& kernel, Copies copies, const Machine& machine,
            double memory);

  // Bytes of device memory.
  struct Footprint {
    double held = 0;       // By one tile.
    double pipelined = 0;  // By all the tiles whose phases overlap.
    double handed_on = 0;  // What a tile leaves behind.
    double moved = 0;      // Into the tile and out of it.
    double largest = 0;    // Of its blocks.

    void hold(double bytes, int copies);
  };

  // Judged from tiles at the centre and the corners of the stage.
  [[nodiscard]] Footprint footprint(const Sizes& sizes) const;
  [[nodiscard]] double seconds(const Sizes& sizes) const;

  // Sizes at which the pipeline fits, or failing that the smallest. With a `start`, the first on the way down from it.
  [[nodiscard]] Sizes choose(const std::optional<Sizes>& start) const;

 private:
  void add_block(Footprint& footprint, double bytes, bool loaded, bool stored) const;
  [[nodiscard]] Footprint coarse_footprint(const Box& tile) const;
  [[nodiscard]] Footprint kernel_footprint(const Box& tile) const;
  void add_fold(int fold, const Box& tile, Footprint& footprint) const;
  [[nodiscard]] double summing_seconds(const Box& tile) const;
  [[nodiscard]] double computing_seconds(const TileEstimate& estimate, double moved) const;
  [[nodiscard]] Sizes whole_stage() const;

  const Problem& problem_;
  const StageSpace& stage_;
  const LoadedStage& kernel_;
  Copies copies_;
  TileCost typical_;
  int ranks_;
  double memory_;
  double boundary_bytes_;  // What enters and leaves the stage as a whole.
};

}  // namespace cnc::gpu
