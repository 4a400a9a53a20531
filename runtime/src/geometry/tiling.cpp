#include "geometry/tiling.hpp"

#include <fmt/format.h>

#include "model/errors.hpp"

namespace cnc {

Tiling::Tiling(const StageSpace& space, const std::vector<Index>& sizes) : space_(&space), sizes_(sizes) {
  indices_.rank = space.sequential + space.tiled;
  for (int axis = 0; axis < indices_.rank; ++axis) {
    size_[axis] = axis < space.sequential ? 1 : std::min(sizes[axis - space.sequential], 2 * largest_coordinate);
    // Only a `tile` or `place` line fixes where tiles begin.
    origin_[axis] = space.plan->directed || axis < space.sequential ? 0 : space.bounds.lo[axis];
  }
  indices_ = indices_of(space.bounds);

  Index count = 1;
  for (int axis = indices_.rank - 1; axis >= 0; --axis) {
    stride_[axis] = count;
    if (__builtin_mul_overflow(count, extent(indices_, axis), &count)) {
      throw RunError(
          fmt::format("these sizes are too large: ({}) would span more than 2^63 tiles", space.plan->steps.front()));
    }
  }
  place(std::vector<Share>(indices_.rank));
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

void Tiling::place(std::vector<Share> shares) {
  shares_ = std::move(shares);
  ranks_used_ = 1;
  for (const Share& share : shares_) ranks_used_ *= share.parts;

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

int Tiling::part_of(int axis, Index index) const {
  const auto& [distribution, parts, rank_stride] = shares_[axis];
  if (distribution.kind == Distribution::Kind::cyclic) {
    const Index users_index = space_->plan->axes[axis].reversed ? -1 - index : index;
    return static_cast<int>(floor_mod(floor_div(users_index, distribution.run), parts));
  }
  // The first `longer` parts have one tile more.
  const Index length = extent(indices_, axis) / parts;
  const Index longer = extent(indices_, axis) % parts;
  const Index offset = index - indices_.lo[axis];
  return static_cast<int>(offset < longer * (length + 1) ? offset / (length + 1) : (offset - longer) / length);
}

int Tiling::owner(const Point& index) const {
  int rank = 0;
  for (int axis = 0; ranks_used_ > 1 && axis < indices_.rank; ++axis) {
    if (shares_[axis].parts > 1) rank += part_of(axis, index[axis]) * shares_[axis].rank_stride;
  }
  return rank;
}

Index Tiling::next_in_part(int axis, Index index, int part) const {
  const auto& [distribution, parts, rank_stride] = shares_[axis];
  const int here = part_of(axis, index);
  if (here == part) return index;
  if (distribution.kind == Distribution::Kind::cyclic) {
    const Index runs = floor_mod(space_->plan->axes[axis].reversed ? here - part : part - here, parts);
    const Index run = std::min(distribution.run, 2 * largest_coordinate);
    const Index first_run = floor_div(index, run) + runs;
    return first_run > floor_div(indices_.hi[axis], run) ? unbounded : first_run * run;
  }
  if (here > part) return unbounded;
  return indices_.lo[axis] + part * (extent(indices_, axis) / parts) +
         std::min<Index>(part, extent(indices_, axis) % parts);
}

// Each axis is bounded given the indices before it, so empty parts of the bounding box cost nothing.
bool Tiling::seek(Point& index, int axis, Index from, const Box& limit, std::optional<int> rank) const {
  if (axis == indices_.rank) return true;
  Box rest = limit;
  for (int outer = 0; outer < axis; ++outer) rest.lo[outer] = rest.hi[outer] = index[outer];
  const Share& share = shares_[axis];

  while (from <= limit.hi[axis]) {
    rest.lo[axis] = from;
    Box points = points_of(rest);
    if (!space_->clip(points)) return false;
    index[axis] = indices_of(points).lo[axis];
    from = rank && share.parts > 1 ? next_in_part(axis, index[axis], *rank / share.rank_stride % share.parts)
                                   : index[axis];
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
