#include "passes/schedule_errors.hpp"

#include <fmt/core.h>

#include "poly/cycles.hpp"
#include "poly/witness.hpp"

namespace cncc::passes {
namespace {

void report_cycle(const ir::Graph& graph, const poly::Cycle& cycle, Diagnostics& diagnostics) {
  constexpr std::size_t links_shown = 8;
  const auto name = [&](std::size_t position) {
    const poly::Cycle::Instance& instance = cycle.instances[position];
    std::span<const isl::val> tag = instance.tag;
    return poly::take_instance(graph.steps[instance.step], tag);
  };
  const std::size_t length = cycle.instances.size();
  std::string chain = name(0);
  for (std::size_t link = 1; link < std::min(length, links_shown); ++link) {
    chain += fmt::format(" waits for {}, which", name(link));
  }
  if (length > links_shown) chain += fmt::format(", through {} more,", length - links_shown);
  chain += length == 1 ? " reads what it writes" : " waits for " + name(0);

  const ir::Read& read = graph.steps[cycle.instances[0].step].reads[cycle.read];
  diagnostics.report(Code::cycle, read.choices[0].reference.range,
                     fmt::format("{} depends on itself{}", name(0), poly::when(graph, cycle.sizes)), chain);
}

Code diagnostic_code(ScheduleError::Kind kind) {
  switch (kind) {
    case ScheduleError::Kind::unschedulable:
      return Code::unschedulable;
    case ScheduleError::Kind::illegal_tiling:
      return Code::illegal_tiling;
    case ScheduleError::Kind::wrong_directive:
      return Code::bad_directive;
    case ScheduleError::Kind::coarse_mismatch:
      return Code::coarse_mismatch;
    case ScheduleError::Kind::too_complex:
      break;
  }
  return Code::too_complex;
}

}  // namespace

void report_schedule_error(const poly::Model& model, const ScheduleError& error, Diagnostics& diagnostics) {
  // A cycle also makes every tiling illegal, and can use up the scheduler's budget.
  if (error.kind != ScheduleError::Kind::wrong_directive && error.kind != ScheduleError::Kind::coarse_mismatch) {
    if (const std::optional<poly::Cycle> cycle = poly::find_cycle(model)) {
      report_cycle(model.graph(), *cycle, diagnostics);
      return;
    }
  }
  diagnostics.report(diagnostic_code(error.kind), error.range, error.message, error.help);
}

std::shared_ptr<const Schedule> prove_order(const poly::Model& model, Diagnostics& diagnostics) {
  for (const ir::Nested& nested : model.graph().nested) {
    if (!prove_order(poly::Model(model.context().ctx(), *nested.graph), diagnostics)) return nullptr;
  }
  try {
    return schedule(model);
  } catch (const ScheduleError& error) {
    report_schedule_error(model, error, diagnostics);
    return nullptr;
  }
}

}  // namespace cncc::passes
