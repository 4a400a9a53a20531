#include "passes/transposes.hpp"

#include <algorithm>

#include "passes/sites.hpp"

namespace cncc::passes {
namespace {

bool is_recurrence(const Stage& stage) {
  return std::ranges::none_of(stage.axes, [](const cnc::AxisPlan& axis) {
    return axis.kind == cnc::AxisPlan::Kind::tiled && !axis.carries && !axis.narrow;
  });
}

// The dimension of a wide view's only range, unless that is the last.
std::optional<int> column_of(const poly::Model& model, const ir::Step& step, const ir::Reference& reference) {
  const auto ranged = [](const ir::Key& key) { return key.last.has_value(); };
  if (std::ranges::count_if(reference.keys, ranged) != 1 || ranged(reference.keys.back()) ||
      !is_wide(model, reference, static_cast<int>(step.variables.size()))) {
    return std::nullopt;
  }
  return static_cast<int>(std::ranges::find_if(reference.keys, ranged) - reference.keys.begin());
}

// The copy gets its values from the stores of single cells.
bool can_copy(const poly::Model& model, int item) {
  const ir::Graph& graph = model.graph();
  for (const ir::Step& step : graph.steps) {
    for (const ir::Write& write : step.writes) {
      if (write.reference.item == item && is_wide(model, write.reference, static_cast<int>(step.variables.size())))
        return false;
    }
  }
  return graph.items[item].reduction == ir::Reduction::none &&
         std::ranges::none_of(graph.inputs, [&](const ir::Array& input) { return input.reference.item == item; });
}

Dataflow::Transpose& transpose_of(Dataflow& flow, int item, int dimension) {
  for (Dataflow::Transpose& copy : flow.transposes) {
    if (copy.original == item && copy.dimension == dimension) return copy;
  }
  flow.items.push_back({flow.items[item].name + " (transposed)", item, flow.items[item].dimensions});
  return flow.transposes.emplace_back(
      Dataflow::Transpose{static_cast<int>(flow.items.size()) - 1, item, dimension, {}});
}

}  // namespace

Schedule with_transposes(const poly::Model& model, Schedule schedule) {
  for (const Stage& stage : schedule.stages) {
    const int number = schedule.flow.actions[stage.statements[stage.dominant].action].step;
    if (number < 0 || stage.axes.size() < 2 || !is_recurrence(stage)) continue;
    const ir::Step& step = model.graph().steps[number];
    for (int read = 0; read < std::ssize(step.reads); ++read) {
      const ir::Reference& reference = step.reads[read].choices.front().reference;
      const std::optional<int> column = column_of(model, step, reference);
      const auto writes_it = [&](const ir::Write& write) { return write.reference.item == reference.item; };
      if (column && std::ranges::any_of(step.writes, writes_it) && can_copy(model, reference.item))
        transpose_of(schedule.flow, reference.item, *column).readers.emplace_back(number, read);
    }
  }
  return schedule;
}

}  // namespace cncc::passes
