#include "passes/footprints.hpp"

#include <algorithm>

#include "poly/export.hpp"
#include "poly/lattice.hpp"

namespace cncc::passes {
namespace {

using Kind = cnc::AxisPlan::Kind;

constexpr Index longest_reach = 1024;

// The least and the greatest of cell[dimension] - point[axis], if they are small.
std::optional<std::pair<Index, Index>> offsets(const PlacedStage& placed, const Site& site, int dimension, int axis) {
  if (site.cell) {
    const isl::aff offset = site.cell->at(dimension).sub(poly::coordinate_form(placed.space, axis));
    if (offset.is_cst() && offset.constant_val().abs().le(longest_reach))
      return std::pair{poly::to_index(offset.constant_val()), poly::to_index(offset.constant_val())};
  }
  const isl::set pairs = site.relation.wrap().flatten();
  const isl::aff offset =
      poly::coordinate_form(pairs.space(), placed.axes() + dimension).sub(poly::coordinate_form(pairs.space(), axis));
  const isl::val most = pairs.max_val(offset);
  if (!most.abs().le(longest_reach)) return std::nullopt;
  const isl::val least = pairs.min_val(offset);
  if (!least.abs().le(longest_reach)) return std::nullopt;
  return std::pair{poly::to_index(least), poly::to_index(most)};
}

cnc::Reach reach_along(const PlacedStage& placed, const BufferShape& buffer, int dimension) {
  // The axis that the cell names is the likeliest, and needs no solver.
  std::vector<int> axes;
  for (int axis = placed.count(Kind::sequential); axis < placed.axes(); ++axis) {
    const bool named = buffer.cell && poly::ask(isl_aff_involves_dims, buffer.cell->at(dimension), isl_dim_in, axis, 1);
    if (!placed.stage->axes[axis].narrow || named) axes.insert(named ? axes.begin() : axes.end(), axis);
  }
  std::ranges::stable_partition(axes, [&](int axis) { return !placed.stage->axes[axis].narrow; });
  for (const int axis : axes) {
    cnc::Reach reach{axis, longest_reach, -longest_reach};
    const bool bounded = std::ranges::all_of(buffer.sites, [&](int site) {
      const auto own = offsets(placed, placed.sites[site], dimension, axis);
      if (own) reach = {axis, std::min(reach.least, own->first), std::max(reach.most, own->second)};
      return own.has_value();
    });
    if (bounded) return reach;
  }
  return {};
}

// The pairs of points at which the two sites touch the same cell.
isl::map meetings(const Site& a, const Site& b) { return a.relation.apply_range(b.relation.reverse()); }

isl::map in_one_phase(const PlacedStage& placed, isl::map pairs) {
  for (int axis = 0; axis < placed.count(Kind::sequential); ++axis)
    pairs = poly::call(isl_map_equate, pairs, isl_dim_in, axis, isl_dim_out, axis);
  return pairs;
}

void describe_partials(const PlacedStage& placed, const BufferShape& buffer, const std::vector<PlacedStage>& stages,
                       bool has_input, cnc::BufferPlan& plan) {
  plan.exclusive = true;
  bool only_writer = !has_input;
  bool once_a_phase = buffer.sites.size() == 1;
  for (const int index : buffer.sites) {
    const Site& site = placed.sites[index];
    for (const PlacedStage& stage : stages) {
      for (int number = 0; number < std::ssize(stage.sites); ++number) {
        const Site& other = stage.sites[number];
        if (!other.writes || other.item != site.item) continue;
        const isl::map pairs = meetings(site, other);
        if (&stage != &placed) {
          only_writer = only_writer && pairs.is_empty();
          continue;
        }
        const isl::map together = in_one_phase(placed, pairs);
        const bool own = std::ranges::count(buffer.sites, number) > 0;
        plan.exclusive = plan.exclusive && (own || together.is_empty());
        only_writer = only_writer && pairs.is_subset(together);
        once_a_phase = once_a_phase && (!own || poly::ask(isl_map_is_identity, together));
      }
    }
  }
  plan.alone = plan.exclusive && (only_writer || once_a_phase);
}

bool gathers(const PlacedStage& placed, const StageBuffers& buffers, const BufferShape& buffer) {
  const int index = buffer.sites.front();
  const Site& site = placed.sites[index];
  const int rounds = placed.count(Kind::sequential);
  const auto moves = [&](const std::optional<isl::aff>& form) {
    return form && poly::ask(isl_aff_involves_dims, *form, isl_dim_in, rounds, placed.axes() - rounds);
  };
  return rounds > 0 && !site.writes && site.steady && std::ranges::none_of(site.fixed_indices, moves) &&
         std::ranges::count(buffers.flows, index, &InnerFlow::read) == 0;
}

bool is_written(const std::vector<PlacedStage>& stages, int item) {
  return std::ranges::any_of(stages, [&](const PlacedStage& stage) {
    return std::ranges::any_of(stage.sites, [&](const Site& site) { return site.writes && site.item == item; });
  });
}

}  // namespace

void add_footprints(const PlacedStage& placed, const StageBuffers& buffers, const std::vector<cnc::ItemPlan>& items,
                    const std::vector<PlacedStage>& stages, const std::vector<bool>& has_input,
                    std::vector<cnc::BufferPlan>& plans) {
  for (std::size_t index = 0; index < plans.size(); ++index) {
    const BufferShape& buffer = buffers.buffers[index];
    const cnc::ItemPlan& item = items[buffer.item];
    for (int dimension = 0; dimension < item.dimensions; ++dimension) {
      const bool folded = item.moduli[dimension] > 0;
      const Site& first = placed.sites[buffer.sites.front()];
      plans[index].slice.push_back(folded ? poly::to_expr(*first.fixed_indices[dimension]) : cnc::Expr{});
      plans[index].reach.push_back(folded ? cnc::Reach{} : reach_along(placed, buffer, dimension));
    }
    plans[index].gathers = gathers(placed, buffers, buffer) && is_written(stages, buffer.item);
    if (buffer.written && item.reducer >= 0)
      describe_partials(placed, buffer, stages, has_input[buffer.item], plans[index]);
  }
}

}  // namespace cncc::passes
