#include "passes/nests.hpp"

#include <isl/stride_info.h>

#include <algorithm>
#include <memory>
#include <utility>

#include "poly/export.hpp"
#include "poly/lattice.hpp"

namespace cncc::passes {
namespace {

using poly::AffineRow;

constexpr std::size_t most_nests = 8;  // Each repeats the body.

AffineRow negated(AffineRow row) {
  std::ranges::transform(row, row.begin(), std::negate{});
  return row;
}

isl::basic_set at_most(const isl::aff& left, const isl::aff& right) {
  return poly::call(isl_aff_le_basic_set, left, right);
}

}  // namespace

NestBuilder::NestBuilder(const PlacedStage& placed, const LoopOrder& order, const isl::set& sizes)
    : variables_{placed.axes()}, order_(order), sizes_(sizes) {
  const int axes = placed.axes();
  const int sequential = placed.count(cnc::AxisPlan::Kind::sequential);
  for (int axis = 0; axis < axes; ++axis) variable_of_.push_back(variables_.lo(axis));
  for (int axis = 0; axis < axes; ++axis) variable_of_.push_back(variables_.hi(axis));
  for (int axis = 0; axis < sequential; ++axis) variable_of_.push_back(axis);
  first_loop_ = static_cast<int>(variable_of_.size());
  variable_of_.insert(variable_of_.end(), order.loops.begin(), order.loops.end());

  const isl::space space = placed.space.params().add_unnamed_tuple(variable_of_.size());
  const auto coordinate = [&](int variable) {
    return poly::coordinate_form(space,
                                 static_cast<int>(std::ranges::find(variable_of_, variable) - variable_of_.begin()));
  };
  std::vector<isl::aff> point;
  point.reserve(axes);
  for (int axis = 0; axis < axes; ++axis) point.push_back(coordinate(axis));
  if (!order.wave.empty()) {
    const int follower = order.loops.front();
    for (int axis = 0; axis < axes; ++axis) {
      if (axis != follower && order.wave[axis] != 0) point[follower] = point[follower].sub(point[axis]);
    }
    variable_of_[first_loop_] = variables_.wave();
  }

  to_point_ = poly::tuple_of_forms(space, point);
  in_box_ = box_not_empty_ = poly::call(isl_basic_set_universe, space);
  for (const int axis : order.loops) {
    const isl::aff lo = coordinate(variables_.lo(axis));
    const isl::aff hi = coordinate(variables_.hi(axis));
    in_box_ = in_box_.intersect(at_most(lo, point[axis])).intersect(at_most(point[axis], hi));
    box_not_empty_ = box_not_empty_.intersect(at_most(lo, hi));
  }
}

isl::basic_set NestBuilder::over_loops(const isl::basic_set& points) const {
  return poly::call(isl_basic_set_preimage_multi_aff, points, to_point_);
}

std::vector<AffineRow> NestBuilder::rows(const isl::basic_set& over_loops) const {
  const cnc::Polytope polytope = poly::to_polytope(poly::call(isl_basic_set_remove_divs, over_loops));
  std::vector<AffineRow> all = polytope.inequalities;
  for (const AffineRow& row : polytope.equalities) all.insert(all.end(), {row, negated(row)});
  for (AffineRow& row : all) {
    AffineRow renumbered(variables_.count());
    for (int column = 0; column < polytope.variables; ++column) renumbered[variable_of_[column]] = row[column];
    renumbered.insert(renumbered.end(), row.begin() + polytope.variables, row.end());
    row = std::move(renumbered);
  }
  return all;
}

LoopBounds NestBuilder::bounds(const std::vector<AffineRow>& rows, int loop) const {
  LoopBounds bounds;
  for (AffineRow row : rows) {
    const Index factor = std::exchange(row[variable_of_[first_loop_ + loop]], 0);
    if (factor == 0) continue;
    if (factor > 0) {
      row = negated(row);
      row.back() += factor - 1;
    }
    const Expr numerator = poly::to_expr(row, variables_.count());
    (factor > 0 ? bounds.lower : bounds.upper)
        .push_back(std::abs(factor) == 1 ? numerator : Expr{Expr::Op::floor_div, std::abs(factor), {numerator}});
  }
  return bounds;
}

Expr NestBuilder::all_hold(const std::vector<AffineRow>& rows) const {
  Expr all = Expr::always();
  for (const AffineRow& row : rows) {
    AffineRow left = negated(row);
    AffineRow right = row;
    for (AffineRow* side : {&left, &right}) std::ranges::replace_if(*side, [](Index factor) { return factor < 0; }, 0);
    all.operands.push_back(
        {Expr::Op::less_equal, 0, {poly::to_expr(left, variables_.count()), poly::to_expr(right, variables_.count())}});
  }
  return all;
}

Nest NestBuilder::nest(const isl::basic_set& hull) const {
  const int depth = static_cast<int>(order_.loops.size());
  Nest nest{.guard = {}, .loops = std::vector<LoopBounds>(depth - order_.shared)};
  isl::basic_set rest = over_loops(hull).intersect(in_box_);
  for (int loop = depth - 1; loop >= order_.shared; --loop) {
    nest.loops[loop - order_.shared] = bounds(rows(rest), loop);
    rest = poly::call(isl_basic_set_remove_redundancies, poly::shadow(rest, first_loop_ + loop, 1));
  }
  const isl::basic_set sizes = poly::call(isl_basic_set_remove_divs, poly::call(isl_set_simple_hull, sizes_));
  nest.guard = all_hold(rows(rest.gist(box_not_empty_.intersect_params(sizes))));
  return nest;
}

Expr NestBuilder::renumbered(Expr over_loops) const {
  if (over_loops.op == Expr::Op::variable) over_loops.value = variable_of_[over_loops.value];
  for (Expr& operand : over_loops.operands) operand = renumbered(operand);
  return over_loops;
}

// Moves what it can of the filter into a stride.
void NestBuilder::add_stride(const isl::set& points, const isl::basic_set& hull, Nest& nest) const {
  const isl::set all = points.preimage(to_point_);
  const int innermost = static_cast<int>(variable_of_.size()) - 1;
  const std::unique_ptr<isl_stride_info, isl_stride_info* (*)(isl_stride_info*)> info(
      isl_set_get_stride_info(all.get(), innermost), isl_stride_info_free);
  const isl::val stride = poly::detail::wrap(all.ctx(), isl_stride_info_get_stride(info.get()));
  const isl::aff phase = poly::detail::wrap(all.ctx(), isl_stride_info_get_offset(info.get())).floor();
  if (stride.is_one() || poly::ask(isl_aff_involves_dims, phase, isl_dim_in, innermost, 1)) return;

  const isl::aff remainder = poly::coordinate_form(all.space(), innermost).sub(phase).mod(stride);
  const isl::set visited = remainder.eq_set(all.space().zero_aff_on_domain()).intersect(over_loops(hull));
  if (!all.is_subset(visited)) return;
  nest.stride = poly::to_index(stride);
  nest.phase = renumbered(poly::to_expr(phase));
  if (visited.is_subset(all)) nest.filter = Expr::always();
}

std::vector<Nest> NestBuilder::nests(const isl::set& points, bool ordered) const {
  std::vector<isl::basic_set> pieces =
      poly::convex_pieces(poly::call(isl_set_make_disjoint, poly::call(isl_set_compute_divs, points)));
  std::erase_if(pieces, [](const isl::basic_set& piece) { return piece.is_empty(); });
  std::vector<isl::set> parts(pieces.begin(), pieces.end());
  if (parts.size() > (ordered ? 1 : most_nests)) parts = {points};

  std::vector<Nest> nests;
  for (const isl::set& part : parts) {
    const isl::basic_set hull = poly::call(isl_set_simple_hull, poly::call(isl_set_remove_divs, part));
    nests.push_back(nest(hull));
    if (isl::set(hull).is_subset(part)) continue;
    nests.back().filter = poly::to_expr(part.gist(hull));
    if (!nests.back().loops.empty()) add_stride(part, hull, nests.back());
  }
  return nests;
}

Interior NestBuilder::interior(const isl::basic_set& points) const {
  const int innermost = static_cast<int>(order_.loops.size()) - 1;
  std::vector<AffineRow> all = rows(over_loops(points));
  const LoopBounds inner = bounds(all, innermost);
  std::erase_if(all, [&](const AffineRow& row) { return row[variable_of_.back()] != 0; });
  return {all_hold(all), inner};
}

isl::basic_set NestBuilder::rows_through(const isl::basic_set& points) const {
  return poly::shadow(over_loops(points), static_cast<int>(variable_of_.size()) - 1, 1);
}

Expr NestBuilder::row_meets(const isl::basic_set& points, const isl::basic_set& known) const {
  return all_hold(rows(rows_through(points).gist(rows_through(known))));
}

Expr NestBuilder::holds_plane(const isl::basic_set& points) const {
  std::vector<AffineRow> all = rows(over_loops(points));
  for (AffineRow& row : all) {
    for (auto axis = order_.loops.begin() + 1; axis != order_.loops.end(); ++axis) {
      const Index factor = std::exchange(row[*axis], 0);
      row[factor > 0 ? variables_.lo(*axis) : variables_.hi(*axis)] += factor;
    }
  }
  return all_hold(all);
}

}  // namespace cncc::passes
