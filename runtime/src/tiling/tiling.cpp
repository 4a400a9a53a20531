#include "tiling/tiling.hpp"

#include <fmt/format.h>

#include "model/errors.hpp"

namespace cnc {

Tiling::Tiling(const StageSpace& space, const std::vector<Index>& sizes) : space_(&space), sizes_(sizes) {
  indices_.rank = space.sequential + space.tiled;
  for (int axis = 0; axis < indices_.rank; ++axis) {
    size_[axis] = axis < space.sequential ? 1 : std::min(sizes[axis - space.sequential], 2 * largest_coordinate);
    // Only a `tile` or `place` line fixes where tiles begin.
    origin_[axis] = space.plan->directed || axis < space.sequential ? 0 : space.uncut.lo[axis];
  }
  indices_ = indices_of(space.bounds);
  uncut_indices_ = indices_of(space.uncut);

  Index count = 1;
  for (int axis = indices_.rank - 1; axis >= 0; --axis) {
    stride_[axis] = count;
    if (__builtin_mul_overflow(count, extent(indices_, axis), &count)) {
      throw RunError(
          fmt::format("these sizes are too large: ({}) would span more than 2^63 tiles", space.plan->steps.front()));
    }
  }
  place(Shares(indices_.rank));
}

Box Tiling::indices_of(const Box& points) const {
  Box indices{.rank = indices_.rank, .lo = {}, .hi = {}};
  for (int axis = 0; axis < indices.rank; ++axis) {
    const auto index = [&](Index x) {
      return size_[axis] == 1 ? x - origin_[axis] : floor_div(x - origin_[axis], size_[axis]);
    };
    indices.lo[axis] = index(points.lo[axis]);
    indices.hi[axis] = index(points.hi[axis]);
  }
  return indices;
}

Box Tiling::points_of(const Box& indices) const {
  Box points = space_->bounds;
  for (int axis = 0; axis < indices.rank; ++axis) {
    points.lo[axis] = origin_[axis] + indices.lo[axis] * size_[axis];
    points.hi[axis] = origin_[axis] + (indices.hi[axis] + 1) * size_[axis] - 1;
  }
  return points;
}

Index Tiling::number(const Point& index) const {
  Index number = 0;
  for (int axis = 0; axis < indices_.rank; ++axis) number += (index[axis] - indices_.lo[axis]) * stride_[axis];
  return number;
}

Point Tiling::index(Index number) const {
  Point index{};
  for (int axis = 0; axis < indices_.rank; ++axis) {
    index[axis] = indices_.lo[axis] + number / stride_[axis];
    number %= stride_[axis];
  }
  return index;
}

void Tiling::place(Shares shares) {
  shares_ = std::move(shares);
  ranks_used_ = 1;
  deals_.clear();
  for (int axis = 0; axis < indices_.rank; ++axis) {
    deals_.emplace_back(shares_[axis], interval_of(indices_, axis));
    ranks_used_ *= shares_[axis].parts;
  }

  Index count = 1;
  for (const bool inner : {true, false}) {
    for (int axis = indices_.rank - 1; axis >= 0; --axis) {
      const Share& share = shares_[axis];
      const bool pipelined = share.parts > 1 && share.distribution.kind == Distribution::Kind::block &&
                             axis >= space_->sequential && space_->plan->axes[axis].carries;
      if (pipelined != inner) continue;
      urgency_stride_[axis] = count;
      count *= extent(indices_, axis);
    }
  }
}

Index Tiling::urgency(const Point& index) const {
  Index urgency = 0;
  for (int axis = 0; axis < indices_.rank; ++axis) urgency += (index[axis] - indices_.lo[axis]) * urgency_stride_[axis];
  return urgency;
}

int Tiling::owner(const Point& index) const { return ranks_used_ > 1 ? owner_of(index, deals_) : 0; }

// Each axis is bounded given the indices before it, so empty parts of the bounding box cost nothing.
bool Tiling::seek(Point& index, int axis, Index from, const Box& limit, std::optional<int> rank) const {
  if (axis == indices_.rank) return true;
  Box rest = limit;
  for (int outer = 0; outer < axis; ++outer) rest.lo[outer] = rest.hi[outer] = index[outer];
  const Deal& deal = deals_[axis];

  while (from <= limit.hi[axis]) {
    rest.lo[axis] = from;
    Box points = points_of(rest);
    if (!space_->clip(points)) return false;
    index[axis] = indices_of(points).lo[axis];
    from = rank && deal.share().parts > 1 ? deal.next_in_part(index[axis], deal.part_of_rank(*rank)) : index[axis];
    if (from > index[axis]) continue;
    if (seek(index, axis + 1, axis + 1 < limit.rank ? limit.lo[axis + 1] : 0, limit, rank)) return true;
    ++from;
  }
  return false;
}

bool Tiling::first(Point& index, const Box& limit, std::optional<int> rank) const {
  index = {};
  return !space_->pieces.empty() && rank.value_or(0) < ranks_used_ && seek(index, 0, limit.lo[0], limit, rank);
}

bool Tiling::next(Point& index, const Box& limit, std::optional<int> rank) const {
  for (int axis = indices_.rank - 1; axis >= 0; --axis) {
    if (seek(index, axis, index[axis] + 1, limit, rank)) return true;
  }
  return false;
}

}  // namespace cnc
