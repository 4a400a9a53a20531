// How the tiles along one axis are dealt out to one axis of the rank grid. Every answer is a closed form.
#pragma once

#include "model/tuning.hpp"
#include "sets/constraints.hpp"

namespace cnc {

struct Share {
  Distribution distribution;
  int parts = 1;
  int rank_stride = 0;
  bool mirrored = false;  // Parts count from the other end: the axis runs against the user's indices.

  bool operator==(const Share&) const = default;
};

using Shares = std::vector<Share>;  // One for each sequential or tiled axis.

inline Interval interval_of(const Box& box, int axis) { return {box.lo[axis], box.hi[axis]}; }
inline Index length(Interval interval) { return interval.hi - interval.lo + 1; }

// Indices and intervals that are passed in lie within `tiles`.
class Deal {
 public:
  Deal(const Share& share, Interval tiles);

  [[nodiscard]] const Share& share() const { return share_; }
  [[nodiscard]] Interval tiles() const { return tiles_; }
  [[nodiscard]] bool cyclic() const { return share_.distribution.kind == Distribution::Kind::cyclic; }

  [[nodiscard]] int part_of(Index index) const;
  [[nodiscard]] int part_of_rank(int rank) const {
    return share_.parts == 1 ? 0 : rank / share_.rank_stride % share_.parts;
  }

  // The part's first tile from `index` on, or `unbounded`.
  [[nodiscard]] Index next_in_part(Index index, int part) const;

  // From the part's first tile to its last. It must have some.
  [[nodiscard]] Interval span_of(int part) const;

  // How many parts have any of these tiles, and how many the part with the most has.
  [[nodiscard]] Index parts_within(Interval some) const;
  [[nodiscard]] Index most_in_one_part(Interval some) const;

  // Of the pairs of tiles this far apart, the fraction that lie in two parts.
  [[nodiscard]] double crossing(Index distance) const;

 private:
  // A run is a stretch of tiles with one owner. Runs are numbered along the axis.
  [[nodiscard]] Index run_of(Index index) const;
  [[nodiscard]] Index start_of(Index run) const;
  [[nodiscard]] Index run_of_part(int part) const;

  Share share_;
  Interval tiles_;
  Index run_;         // Tiles in a run.
  Index longer_ = 0;  // With `block`, the first runs have one more,
  Index runs_ = 0;    // and there are this many.
};

// The rank of a tile, given a deal for each of its axes.
int owner_of(const Point& index, const std::vector<Deal>& deals);

}  // namespace cnc
