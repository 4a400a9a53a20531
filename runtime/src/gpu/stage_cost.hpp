// Predicts the device memory and the time that a stage's tiles take on a GPU, and chooses their sizes.
#pragma once

#include <optional>

#include "cnc/gpu_program.hpp"
#include "geometry/tile_cost.hpp"

namespace cnc::gpu {

class StageCost {
 public:
  using Sizes = std::vector<Index>;

  // The stage has points, and either a kernel or coarse steps `on gpu`. It may use `memory` bytes on each rank.
  StageCost(const Problem& problem, int stage, const StageKernel& kernel, const Machine& machine, double memory);

  // The most that one tile holds at once, judged from tiles at the centre and the corners of the stage.
  [[nodiscard]] double tile_bytes(const Sizes& sizes) const { return footprint(sizes).held; }
  [[nodiscard]] double seconds(const Sizes& sizes) const;

  // Sizes at which three tiles fit, or failing that the smallest. With a `start`, the first on the way down from it.
  [[nodiscard]] Sizes choose(const std::optional<Sizes>& start) const;

 private:
  struct Footprint {
    double held = 0;
    double moved = 0;  // Into the tile and out of it.
    double largest = 0;

    void add(double bytes, int held_times, int moved_times);
  };

  [[nodiscard]] Footprint footprint(const Sizes& sizes) const;
  [[nodiscard]] Footprint coarse_footprint(const Box& tile) const;
  [[nodiscard]] Footprint kernel_footprint(const Box& tile) const;
  void add_fold(int buffer, const Box& tile, Footprint& footprint) const;
  [[nodiscard]] double computing_seconds(const TileEstimate& estimate, double moved) const;
  [[nodiscard]] Sizes whole_stage() const;

  const Problem& problem_;
  const StageSpace& stage_;
  const StageKernel& kernel_;
  TileCost typical_;
  int ranks_;
  double memory_;
  double boundary_bytes_;  // What enters and leaves the stage as a whole.
};

}  // namespace cnc::gpu
