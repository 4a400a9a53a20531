// Where a tile's partial values stand in the one order in which a reduction adds them up.
//
// A phase is one stage at one value of its sequential axes. A cell's total starts with its input, if it has one, and
// takes the phases in order and each phase's buffers in order. What the tiles of one phase give through one buffer
// meets in a binary tree over their leaf numbers. None of this depends on threads or ranks.
#pragma once

#include <bitset>

#include "tiling/tiling.hpp"

namespace cnc {

using AxisSet = std::bitset<max_axes>;

// The tiled axes along which two points may write the same cell of the buffer.
AxisSet reduced_axes(const StageSpace& stage, const BufferPlan& buffer);

// Whether the buffer receives partial values whose total depends on how they are grouped.
bool rounds(const Plan& plan, const BufferPlan& buffer);
bool has_rounding_sums(const Plan& plan, const StagePlan& stage);

// Whether the item holds such partial values, and they are not integers, which add up alike in any order.
bool loses_bits(const ItemPlan& item, std::span<const ElementType> types);

// `items` has a flag for each of the plan's.
bool writes_any(const StagePlan& stage, const std::vector<bool>& items);

struct SumPlace {
  Index tree = 0;  // The trees of one phase share no cells.
  Index leaf = 0;
};

SumPlace sum_place(const Tiling& tiling, AxisSet reduced, const Point& index);

// The index of the first tile of the same phase, which stands for all of them.
Point phase_start(const Tiling& tiling, Point index);

}  // namespace cnc
