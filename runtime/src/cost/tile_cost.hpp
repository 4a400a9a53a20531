// Predicts what a stage costs at given tile sizes, from one typical tile.
#pragma once

#include <vector>

#include "model/machine.hpp"
#include "sets/problem.hpp"

namespace cnc {

struct TileEstimate {
  Box tile;            // A typical one, clipped.
  Point counts{};      // Of tiles along each axis, where that tile lies.
  double tiles = 1;    // In all.
  double steps = 1;    // In all.
  double scratch = 0;  // Bytes that a tile uses again and again.
  double seconds = 0;
  double busy_share = 1;  // Of the threads' time. For the rest, they wait for the first tiles or for the last.
};

class TileCost {
 public:
  // The stage must have points.
  TileCost(const StageSpace& stage, const Machine& machine);

  [[nodiscard]] TileEstimate estimate(const std::vector<Index>& sizes) const;

  // The bytes of a buffer for that tile: as the kernel keeps it, and with a cell for every value.
  struct BufferBytes {
    double kept = 0;
    double unfolded = 0;
  };
  [[nodiscard]] BufferBytes bytes(const BufferSpace& buffer, const Box& tile) const;

 private:
  [[nodiscard]] double unseen_nanoseconds() const;
  [[nodiscard]] double step_nanoseconds(double scratch) const;
  [[nodiscard]] double loop_nanoseconds(const Box& tile) const;
  [[nodiscard]] double copy_nanoseconds(const BufferSpace& buffer, const TileEstimate& estimate) const;
  [[nodiscard]] double spill_nanoseconds(const BufferSpace& buffer, const Box& tile) const;
  [[nodiscard]] double elapsed(const TileEstimate& estimate, double total) const;

  const StageSpace& stage_;
  Machine machine_;
  Box centre_;  // One point, deep in the domain.
  double steps_ = 1;
  double per_tile_ = 0;  // Nanoseconds.
};

}  // namespace cnc
