// Boxes that hold only every second, third or later cell along some axes.
#pragma once

#include <functional>

#include "sets/box.hpp"

namespace cnc {

// The cells box.lo + step * n within `box`, of which box.hi is one. An axis with one value has a step of 1.
struct StridedBox {
  Box box;
  Point step;

  StridedBox() = default;
  explicit StridedBox(const Box& dense) : box(dense), step{} { step.fill(1); }

  [[nodiscard]] Index count(int axis) const {
    return step[axis] == 1 ? extent(box, axis) : (box.hi[axis] - box.lo[axis]) / step[axis] + 1;
  }

  [[nodiscard]] bool dense() const {
    return std::all_of(step.begin(), step.begin() + box.rank, [](Index each) { return each == 1; });
  }

  // The box with the same first cell and the gaps closed.
  [[nodiscard]] Box packed() const {
    Box cells = box;
    for (int axis = 0; axis < box.rank; ++axis) cells.hi[axis] = box.lo[axis] + count(axis) - 1;
    return cells;
  }

  // Makes the axis hold first, first + stride and so on, up to `limit`, which is not below `first`.
  void set_axis(int axis, Index first, Index limit, Index stride) {
    box.lo[axis] = first;
    box.hi[axis] = stride == 1 ? limit : limit - (limit - first) % stride;
    step[axis] = box.hi[axis] > first ? stride : 1;
  }
};

using BoxVisitor = std::function<void(const Box&)>;
using StridedVisitor = std::function<void(const StridedBox&)>;

// Returns whether anything is left.
inline bool intersect(StridedBox& cells, const Box& other) {
  for (int axis = 0; axis < other.rank; ++axis) {
    const Index step = cells.step[axis];
    const Index lo = cells.box.lo[axis];
    const Index first = other.lo[axis] <= lo ? lo : lo + ceil_div(other.lo[axis] - lo, step) * step;
    const Index limit = std::min(cells.box.hi[axis], other.hi[axis]);
    if (first > limit) return false;
    cells.set_axis(axis, first, limit, step);
  }
  return true;
}

// Makes `cells` the union of the two, if that is plainly one strided box.
inline bool join(StridedBox& cells, const StridedBox& other) {
  Box own = cells.packed();
  Box beside = other.packed();
  for (int axis = 0; axis < own.rank; ++axis) {
    const Index distance = other.box.lo[axis] - cells.box.lo[axis];
    if (other.step[axis] != cells.step[axis] || distance % cells.step[axis] != 0) return false;
    beside.lo[axis] = own.lo[axis] + distance / cells.step[axis];
    beside.hi[axis] = beside.lo[axis] + other.count(axis) - 1;
  }
  if (!adjoin(own, beside) && !contains(own, beside) && !contains(beside, own)) return false;
  Hull both{cells.box, true};
  both.add(other.box);
  cells.box = both.box;
  return true;
}

// Visits the same cells as dense boxes, one for each value of the axes that have gaps.
void for_each_dense(const StridedBox& cells, const auto& visit) {
  if (cells.dense()) {
    visit(cells.box);
    return;
  }
  Box numbers = uniform_box(cells.box.rank, 0, 0);
  for (int axis = 0; axis < numbers.rank; ++axis) {
    if (cells.step[axis] > 1) numbers.hi[axis] = cells.count(axis) - 1;
  }
  Box part = cells.box;
  Point number{};
  do {
    for (int axis = 0; axis < numbers.rank; ++axis) {
      if (cells.step[axis] > 1) part.lo[axis] = part.hi[axis] = cells.box.lo[axis] + number[axis] * cells.step[axis];
    }
    visit(part);
  } while (advance(number, numbers));
}

}  // namespace cnc
