// Arithmetic on boxes of points or cells.
#pragma once

#include <algorithm>
#include <vector>

#include "cnc/stage.hpp"

namespace cnc {

// Stands for no bound. Real coordinates stay far enough below it that sums of them cannot overflow.
constexpr Index unbounded = Index{1} << 62;
constexpr Index largest_coordinate = Index{1} << 56;

inline Box uniform_box(int rank, Index lo, Index hi) {
  Box box{.rank = rank, .lo = {}, .hi = {}};
  std::fill_n(box.lo.begin(), rank, lo);
  std::fill_n(box.hi.begin(), rank, hi);
  return box;
}

inline Box everything(int rank) { return uniform_box(rank, -unbounded, unbounded); }

inline Index extent(const Box& box, int axis) { return box.hi[axis] - box.lo[axis] + 1; }

// Of a box that is not empty. A double, since a box around a whole stage may pass 2^64.
inline double volume(const Box& box) {
  double cells = 1;
  for (int axis = 0; axis < box.rank; ++axis) cells *= static_cast<double>(extent(box, axis));
  return cells;
}

// Returns whether anything is left.
inline bool intersect(Box& box, const Box& other) {
  bool left = true;
  for (int axis = 0; axis < box.rank; ++axis) {
    box.lo[axis] = std::max(box.lo[axis], other.lo[axis]);
    box.hi[axis] = std::min(box.hi[axis], other.hi[axis]);
    left = left && box.lo[axis] <= box.hi[axis];
  }
  return left;
}

inline bool overlap(const Box& a, const Box& b) {
  for (int axis = 0; axis < a.rank; ++axis) {
    if (std::max(a.lo[axis], b.lo[axis]) > std::min(a.hi[axis], b.hi[axis])) return false;
  }
  return true;
}

inline bool contains(const Box& outer, const Box& inner) {
  for (int axis = 0; axis < outer.rank; ++axis) {
    if (inner.lo[axis] < outer.lo[axis] || inner.hi[axis] > outer.hi[axis]) return false;
  }
  return true;
}

inline Box shifted(Box box, const std::vector<Index>& distance, Index sign = 1) {
  for (int axis = 0; axis < box.rank; ++axis) {
    box.lo[axis] += sign * distance[axis];
    box.hi[axis] += sign * distance[axis];
  }
  return box;
}

// Where one of `parts` nearly equal shares of a length starts.
inline Index share_start(Index length, Index share, Index parts) {
  return length / parts * share + std::min(share, length % parts);
}

inline Box slab(Box box, int axis, Index share, Index parts) {
  const Index length = extent(box, axis);
  box.hi[axis] = box.lo[axis] + share_start(length, share + 1, parts) - 1;
  box.lo[axis] += share_start(length, share, parts);
  return box;
}

// The least box around some others. A box of rank 0 has one point, so emptiness needs a flag.
struct Hull {
  Box box;
  bool any = false;

  void add(const Box& other) {
    if (!any) {
      box = other;
      any = true;
      return;
    }
    for (int axis = 0; axis < box.rank; ++axis) {
      box.lo[axis] = std::min(box.lo[axis], other.lo[axis]);
      box.hi[axis] = std::max(box.hi[axis], other.hi[axis]);
    }
  }
};

// Steps through a box in row-major order. Returns false after the last point.
inline bool advance(Point& point, const Box& box) {
  for (int axis = box.rank - 1; axis >= 0; --axis) {
    if (++point[axis] <= box.hi[axis]) return true;
    point[axis] = box.lo[axis];
  }
  return false;
}

// Leaves what lies outside the hole.
void subtract(std::vector<Box>& boxes, const Box& hole);

// Whether the two boxes together are a box.
bool adjoin(const Box& a, const Box& b);

// Replaces boxes by few that cover them, each of the old ones lying within one of the new.
void merge_requests(std::vector<Box>& boxes);

// Replaces boxes by disjoint ones that cover them.
void make_disjoint(std::vector<Box>& boxes);

}  // namespace cnc
