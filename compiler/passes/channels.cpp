#include "passes/channels.hpp"

#include <algorithm>

#include "poly/export.hpp"

namespace cncc::passes {
namespace {

// Interval propagation sees one constraint at a time, so it needs consequences spelled out to bound each variable.
void add_consequences(cnc::Polytope& polytope, const isl::basic_set& shadow) {
  const cnc::Polytope extra = poly::to_polytope(shadow);
  const auto add = [&](std::vector<poly::AffineRow>& rows, const std::vector<poly::AffineRow>& more) {
    for (poly::AffineRow row : more) {
      row.insert(row.begin() + extra.variables, polytope.variables - extra.variables, 0);
      if (std::ranges::count(rows, row) == 0) rows.push_back(row);
    }
  };
  add(polytope.equalities, extra.equalities);
  add(polytope.inequalities, extra.inequalities);
}

// Over (cell, point). Each coordinate of either is bounded given the other.
cnc::Polytope access_polytope(const isl::basic_set& piece, int cells, int axes) {
  cnc::Polytope polytope = poly::to_polytope(piece);
  for (const auto& [first, count] : {std::pair{0, cells}, std::pair{cells, axes}}) {
    for (int kept = 0; kept < count; ++kept) {
      add_consequences(polytope, poly::shadow(poly::shadow(piece, first + kept + 1, count - kept - 1), first, kept));
    }
  }
  return polytope;
}

isl::map unflattened(const isl::basic_set& piece, int cells) {
  return poly::call(isl_map_move_dims, poly::call(isl_map_from_domain, isl::set(piece)), isl_dim_out, 0, isl_dim_in, 0,
                    cells);
}

}  // namespace

cnc::Region nested_region(const isl::set& set) {
  cnc::Region region;
  for (const isl::basic_set& piece : poly::convex_pieces(set)) {
    if (piece.is_empty()) continue;
    cnc::Polytope& polytope = region.emplace_back(poly::to_polytope(piece));
    isl::basic_set outer = poly::call(isl_basic_set_remove_divs, piece);
    for (int last = static_cast<int>(set.tuple_dim()) - 1; last >= 0; --last) {
      add_consequences(polytope, poly::call(isl_basic_set_remove_redundancies, outer));
      outer = poly::shadow(outer, last, 1);
    }
  }
  return region;
}

void ChannelBuilder::add_stage(const PlacedStage& placed, const StageBuffers& buffers) {
  cnc::StagePlan& stage = plan_.stages.back();
  isl::set points = isl::set::empty(placed.space);
  for (const PlacedStatement& statement : placed.statements) points = points.unite(statement.points);
  stage.domain = nested_region(simplified(points));

  for (std::size_t index = 0; index < placed.sites.size(); ++index) {
    const Site& site = placed.sites[index];
    const int buffer = buffers.buffer_of[index];
    const int cells = flow_.items[site.item].dimensions;
    cnc::Region& region = site.writes ? stage.buffers[buffer].writes : stage.buffers[buffer].reads;
    const auto distance = distance_behind(site);
    for (const isl::basic_set& piece : poly::convex_pieces(site.relation.reverse().wrap().flatten())) {
      if (piece.is_empty()) continue;
      accesses_[site.item].push_back({static_cast<int>(plan_.stages.size()) - 1, buffer,
                                      static_cast<int>(region.size()), site.writes, unflattened(piece, cells),
                                      distance});
      region.push_back(access_polytope(piece, cells, placed.axes()));
    }
  }
}

void ChannelBuilder::add_flow(const Access& write, const Access& read) {
  const auto ends = [](const cnc::ChannelPlan& channel) {
    return std::tie(channel.from_stage, channel.from_buffer, channel.to_stage, channel.to_buffer);
  };
  const cnc::ChannelPlan wanted{write.stage, write.buffer, read.stage, read.buffer, {}};
  auto channel = std::ranges::find(plan_.channels, ends(wanted), ends);
  if (channel == plan_.channels.end()) channel = plan_.channels.insert(channel, wanted);

  const bool shifts = write.stage == read.stage && plan_.stages[write.stage].buffers[write.buffer].aligned;
  channel->flows.push_back(
      {write.number, read.number, shifts ? read.distance.value_or(std::vector<Index>{}) : std::vector<Index>{}});
}

isl::set ChannelBuilder::cells_of(const ir::Array& array, int item) const {
  const isl::set indices = model_.cells(array);
  return indices.apply(poly::to_multi_aff(indices.space(), bases_[item].cell).as_map());
}

cnc::ArrayPlan ChannelBuilder::array_plan(const ir::Array& array, int item, bool output) const {
  const isl::set cells = cells_of(array, item);
  cnc::ArrayPlan plan{.item = item, .cells = nested_region(poly::call(isl_set_make_disjoint, cells.coalesce()))};
  for (const Access& access : accesses_[item]) {
    if (access.writes != output || access.relation.intersect_range(cells).is_empty()) continue;
    auto user = std::ranges::find_if(plan.users, [&](const cnc::ArrayPlan::User& each) {
      return each.stage == access.stage && each.buffer == access.buffer;
    });
    if (user == plan.users.end()) user = plan.users.insert(user, {access.stage, access.buffer, {}});
    user->accesses.push_back(access.number);
  }
  return plan;
}

void ChannelBuilder::add_fills(int output) {
  const ir::Graph& graph = model_.graph();
  const ir::Array& array = graph.outputs[output];
  const int item = array.reference.item;
  const isl::set cells = cells_of(array, item);
  const auto add = [&](int input, const isl::set& part) {
    if (!part.is_empty()) plan_.fills.push_back({output, input, nested_region(part.coalesce())});
  };
  for (int input = 0; input < std::ssize(graph.inputs); ++input) {
    if (plan_.inputs[input].item == item) add(input, cells.intersect(cells_of(graph.inputs[input], item)));
  }
  if (array.fallback) {
    const isl::set& produced = model_.produced(item);
    add(-1, cells.subtract(produced.apply(poly::to_multi_aff(produced.space(), bases_[item].cell).as_map())));
  }
}

void ChannelBuilder::finish() {
  for (const std::vector<Access>& accesses : accesses_) {
    for (const Access& write : accesses) {
      if (!write.writes) continue;
      const isl::set made = write.relation.range();
      for (const Access& read : accesses) {
        if (!read.writes && !read.relation.intersect_range(made).is_empty()) add_flow(write, read);
      }
    }
  }
  const ir::Graph& graph = model_.graph();
  for (const ir::Array& input : graph.inputs) {
    plan_.inputs.push_back(array_plan(input, flow_.written_item[input.reference.item], /*output=*/false));
  }
  for (int output = 0; output < std::ssize(graph.outputs); ++output) {
    plan_.outputs.push_back(array_plan(graph.outputs[output], graph.outputs[output].reference.item, /*output=*/true));
    add_fills(output);
  }
}

}  // namespace cncc::passes
