#include "tiling/sum_order.hpp"

namespace cnc {

AxisSet reduced_axes(const StageSpace& stage, const BufferPlan& buffer) {
  AxisSet reduced;
  for (int axis = stage.sequential; axis < stage.sequential + stage.tiled; ++axis) {
    reduced[axis] = std::ranges::none_of(
        buffer.reach, [&](const Reach& reach) { return reach.axis == axis && reach.least == reach.most; });
  }
  return reduced;
}

bool rounds(const Plan& plan, const BufferPlan& buffer) {
  return plan.items[buffer.item].order_matters && !buffer.writes.empty();
}

bool has_rounding_sums(const Plan& plan, const StagePlan& stage) {
  return std::ranges::any_of(stage.buffers, [&](const BufferPlan& buffer) { return rounds(plan, buffer); });
}

bool loses_bits(const ItemPlan& item, std::span<const ElementType> types) {
  const ElementKind kind = types[item.type].kind;
  return item.order_matters && kind != ElementKind::signed_integer && kind != ElementKind::unsigned_integer;
}

bool writes_any(const StagePlan& stage, const std::vector<bool>& items) {
  return std::ranges::any_of(stage.buffers,
                             [&](const BufferPlan& buffer) { return items[buffer.item] && !buffer.writes.empty(); });
}

SumPlace sum_place(const Tiling& tiling, AxisSet reduced, const Point& index) {
  SumPlace place;
  const Box& indices = tiling.uncut_indices();
  for (int axis = tiling.space().sequential; axis < indices.rank; ++axis) {
    Index& number = reduced[axis] ? place.leaf : place.tree;
    number = number * extent(indices, axis) + index[axis] - indices.lo[axis];
  }
  return place;
}

Point phase_start(const Tiling& tiling, Point index) {
  const Box& indices = tiling.indices();
  for (int axis = tiling.space().sequential; axis < indices.rank; ++axis) index[axis] = indices.lo[axis];
  return index;
}

}  // namespace cnc
