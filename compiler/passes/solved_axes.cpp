#include "passes/solved_axes.hpp"

#include <fmt/format.h>
#include <isl/schedule.h>

#include "poly/lattice.hpp"
#include "poly/watchdog.hpp"

namespace cncc::passes {
namespace {

constexpr unsigned long solver_operations = 3'000'000;
constexpr std::chrono::seconds solver_time{1};
constexpr int largest_coefficient = 20;

isl::id statement_id(isl::ctx context, int statement) { return isl::id(context, fmt::format("S{}", statement)); }

isl::schedule compute_schedule(const Group& group, const isl::set& context) {
  isl::ctx isl = context.ctx();
  isl_options_set_schedule_max_coefficient(isl.get(), largest_coefficient);
  isl_options_set_schedule_maximize_band_depth(isl.get(), 1);
  isl_options_set_schedule_whole_component(isl.get(), 1);

  isl::union_set domain = isl::union_set::empty(isl);
  for (int statement = 0; statement < group.size(); ++statement) {
    domain = domain.unite(
        poly::call(isl_set_set_tuple_id, group.statements[statement].domain, statement_id(isl, statement)));
  }
  isl::union_map links = isl::union_map::empty(isl);
  for (const Link& link : group.links) {
    links = links.unite(
        link.relation.set_domain_tuple(statement_id(isl, link.from)).set_range_tuple(statement_id(isl, link.to)));
  }
  links = links.coalesce();
  return isl::schedule_constraints::on_domain(domain).set_validity(links).set_proximity(links).compute_schedule();
}

std::vector<Axis> flat_axes(const Group& group, const isl::schedule& schedule) {
  std::vector<Axis> axes;
  schedule.get_map().foreach_map([&](const isl::map& named) {
    const int statement = std::stoi(named.domain_tuple_id().name().substr(1));
    const isl::space space = group.statements[statement].domain.space();
    const isl::map map = poly::call(isl_map_align_params, poly::call(isl_map_reset_tuple_id, named, isl_dim_in), space);
    const isl::pw_multi_aff forms = map.as_pw_multi_aff().gist(group.statements[statement].domain);
    while (axes.size() < map.range_tuple_dim()) axes.emplace_back(group.statements.size());
    for (int axis = 0; axis < std::ssize(axes); ++axis) axes[axis][statement] = forms.at(axis);
  });
  return axes;
}

}  // namespace

std::optional<SolvedAxes> solve_axes(const Group& group, const isl::set& context, bool& gave_up) {
  isl::schedule schedule;
  try {
    const poly::Budget budget(context.ctx(), solver_operations);
    const poly::Watchdog watchdog(context.ctx(), solver_time + solver_time * group.size() / 4.0);
    schedule = compute_schedule(group, context);
  } catch (const isl::exception_unknown&) {
    return std::nullopt;
  } catch (const isl::exception&) {
    gave_up = true;
    return std::nullopt;
  }
  const isl::schedule_node top = schedule.root().child(0);
  const int members =
      top.isa<isl::schedule_node_band>() ? static_cast<int>(top.as<isl::schedule_node_band>().n_member()) : 0;
  const int band = members > 1 && !top.as<isl::schedule_node_band>().permutable() ? 1 : members;

  SolvedAxes solved;
  Group rest = group;
  const std::vector<Axis> axes = flat_axes(group, schedule);
  for (int axis = 0; axis < std::ssize(axes); ++axis) {
    if (!rest.gains_from(axes[axis])) continue;
    rest.append(axes[axis]);
    solved.axes.push_back(axes[axis]);
    if (axis < band) ++solved.band;
  }
  if (!rest.links.empty()) return std::nullopt;
  if (!solved.axes.empty()) solved.band = std::max(solved.band, 1);
  return solved;
}

}  // namespace cncc::passes
