#include "sets/item_indices.hpp"

#include "sets/relation.hpp"

namespace cnc {
namespace {

// An axis that keeps the indices from being a box, or -1. Fixing one that moves several indices frees the others.
int shearing_axis(const ItemPlan& item, const StridedBox& cells) {
  int found = -1;
  for (int axis = 0; axis < item.dimensions; ++axis) {
    const auto moves = [&](const AffineRow& row) { return row[axis] != 0; };
    if (cells.count(axis) == 1) continue;
    if (std::ranges::count_if(item.indices, moves) > 1) return axis;
    const AffineRow& row = *std::ranges::find_if(item.indices, moves);
    for (int other = 0; other < axis; ++other) {
      if (row[other] != 0 && cells.count(other) > 1) found = other;
    }
  }
  return found;
}

}  // namespace

Box index_hull(const ItemPlan& item, std::span<const Index> sizes, const Box& cells) {
  Box indices = uniform_box(item.dimensions, 0, 0);
  for (int index = 0; index < item.dimensions; ++index) {
    const AffineRow& row = item.indices[index];
    indices.lo[index] = indices.hi[index] = constant_part(row, sizes);
    for (int axis = 0; axis < item.dimensions; ++axis) {
      indices.lo[index] += row[axis] * (row[axis] > 0 ? cells.lo[axis] : cells.hi[axis]);
      indices.hi[index] += row[axis] * (row[axis] > 0 ? cells.hi[axis] : cells.lo[axis]);
    }
  }
  return indices;
}

void for_each_index_box(const ItemPlan& item, std::span<const Index> sizes, const StridedBox& cells,
                        const StridedVisitor& visit) {
  if (const int axis = shearing_axis(item, cells); axis >= 0) {
    StridedBox slice = cells;
    for (Index value = cells.box.lo[axis]; value <= cells.box.hi[axis]; value += cells.step[axis]) {
      slice.set_axis(axis, value, value, 1);
      for_each_index_box(item, sizes, slice, visit);
    }
    return;
  }
  StridedBox indices(index_hull(item, sizes, cells.box));
  for (int index = 0; index < item.dimensions; ++index) {
    for (int axis = 0; axis < item.dimensions; ++axis) {
      const Index factor = item.indices[index][axis];
      if (factor != 0 && cells.count(axis) > 1) indices.step[index] = std::abs(factor) * cells.step[axis];
    }
  }
  visit(indices);
}

}  // namespace cnc
