// One stage cut into tiles, and the ranks that own them.
#pragma once

#include <optional>
#include <vector>

#include "sets/problem.hpp"
#include "tiling/deal.hpp"

namespace cnc {

class Tiling {
 public:
  // `sizes` has one entry for each tiled axis. Throws RunError if the tiles cannot be numbered.
  Tiling(const StageSpace& space, const std::vector<Index>& sizes);

  [[nodiscard]] const StageSpace& space() const { return *space_; }
  [[nodiscard]] const std::vector<Index>& sizes() const { return sizes_; }
  [[nodiscard]] Index size(int axis) const { return size_[axis]; }
  [[nodiscard]] Index origin(int axis) const { return origin_[axis]; }

  // A tile's index has one entry for each sequential or tiled axis.
  [[nodiscard]] const Box& indices() const { return indices_; }
  [[nodiscard]] const Box& uncut_indices() const { return uncut_indices_; }
  [[nodiscard]] Box indices_of(const Box& points) const;
  [[nodiscard]] Box points_of(const Box& indices) const;
  [[nodiscard]] Box points_of(const Point& index) const { return points_of(Box{indices_.rank, index, index}); }

  // Numbers rise in the lexicographic order of indices.
  [[nodiscard]] Index number(const Point& index) const;
  [[nodiscard]] Point index(Index number) const;

  void place(Shares shares);
  [[nodiscard]] const Shares& shares() const { return shares_; }
  [[nodiscard]] int ranks_used() const { return ranks_used_; }
  [[nodiscard]] int owner(const Point& index) const;

  // Like `number`, with the placed axes innermost, so that a rank reaches its border early.
  [[nodiscard]] Index urgency(const Point& index) const;

  // Finds the tiles within `limit` that may hold points, in order; with a rank, only those that it owns. `first`
  // overwrites `index`, and `next` goes on from it. Both return false when there is no more.
  bool first(Point& index, const Box& limit, std::optional<int> rank = std::nullopt) const;
  bool next(Point& index, const Box& limit, std::optional<int> rank = std::nullopt) const;

 private:
  bool seek(Point& index, int axis, Index from, const Box& limit, std::optional<int> rank) const;

  const StageSpace* space_;
  std::vector<Index> sizes_;
  Point size_{};
  Point origin_{};
  Box indices_;
  Box uncut_indices_;
  Point stride_{};
  Point urgency_stride_{};
  Shares shares_;
  std::vector<Deal> deals_;
  int ranks_used_ = 1;
};

}  // namespace cnc
