#include "passes/rounds.hpp"

#include <algorithm>

namespace cncc::passes {
namespace {

bool is_skewed(const isl::pw_aff& axis, int variables) {
  const std::optional<poly::AffineRow> row = poly::to_row(axis);
  return !row || std::count(row->begin(), row->begin() + variables, 0) + 1 < variables;
}

// The instances whose values an output takes, or a step that runs after the group.
isl::set lasting_instances(const poly::Model& model, const Dataflow& flow, const Group& group, int index) {
  const Statement& statement = group.statements[index];
  isl::set lasting = isl::set::empty(statement.domain.space());
  for (const ActionDependence& dependence : flow.dependences) {
    if (dependence.producer != statement.action || flow.actions[dependence.consumer].step < 0) continue;
    isl::map later = dependence.relation;
    for (const Link& link : group.links) {
      if (link.from == index && group.statements[link.to].action == dependence.consumer)
        later = later.subtract(link.relation);
    }
    lasting = lasting.unite(later.domain());
  }
  const int step = flow.actions[statement.action].step;
  for (std::size_t write = 0; write < model.graph().steps[step].writes.size(); ++write) {
    const int item = model.graph().steps[step].writes[write].reference.item;
    for (const ir::Array& output : model.graph().outputs) {
      if (output.reference.item == item && flow.written_item[item] == item)
        lasting = lasting.unite(model.step(step).writes[write].intersect_range(model.cells(output)).domain());
    }
  }
  return lasting.intersect(statement.domain).detect_equalities();
}

}  // namespace

bool carries(const std::vector<Link>& links, const Axis& axis) {
  return std::ranges::any_of(links, [&](const Link& link) {
    return !link.relation.is_subset(poly::call(isl_pw_aff_eq_map, axis[link.from], axis[link.to]));
  });
}

std::optional<Axis> round_axis(const poly::Model& model, const Dataflow& flow, const Group& group,
                               const std::vector<Axis>& band) {
  const auto carrying = std::ranges::find_if(band, [&](const Axis& axis) { return carries(group.links, axis); });
  if (carrying == band.end()) return std::nullopt;
  const auto combines = [&](const Statement& statement) { return flow.actions[statement.action].step < 0; };
  if (std::ranges::any_of(group.statements, combines)) return *carrying;
  if (band.size() < 2) return std::nullopt;

  const int main = group.dominant();
  const Statement& statement = group.statements[main];
  const auto skewed = [&](const Axis& axis) { return is_skewed(axis[main], statement.variables()); };
  bool lasts = false;
  for (int index = 0; index < group.size() && !lasts; ++index)
    lasts = free_variables(lasting_instances(model, flow, group, index)) >= free_variables(statement.domain);
  return lasts && std::ranges::none_of(band, skewed) ? std::nullopt : std::optional(*carrying);
}

}  // namespace cncc::passes
