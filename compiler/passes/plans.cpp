// Decides which plans a program carries. Each costs time to build, so one that can add nothing is left out.
#include <algorithm>

#include "passes/schedule.hpp"
#include "passes/tiled_graph.hpp"

namespace cncc::passes {
namespace {

using Kind = cnc::AxisPlan::Kind;

constexpr std::size_t most_steps_in_both = 24;

// For each action, the numbers of tiled axes of the stages that hold it.
std::vector<std::vector<std::ptrdiff_t>> tiled_axes(const Schedule& schedule) {
  std::vector<std::vector<std::ptrdiff_t>> counts(schedule.flow.actions.size());
  for (const Stage& stage : schedule.stages) {
    for (const Statement& statement : stage.statements)
      counts[statement.action].push_back(std::ranges::count(stage.axes, Kind::tiled, &cnc::AxisPlan::kind));
  }
  return counts;
}

// Only the tiled plan can cut across time, or run a recurrence on two axes by diagonals.
bool tiled_adds_something(const Schedule& tiled, const Schedule& plain) {
  return tiled_axes(tiled) != tiled_axes(plain) || std::ranges::any_of(plain.stages, [](const Stage& stage) {
           return std::ranges::count_if(stage.axes, [](const cnc::AxisPlan& axis) {
                    return axis.kind == Kind::tiled && axis.carries;
                  }) > 1;
         });
}

// Register blocks over a chain, and vector lanes along diagonals, are beyond any plain loops.
bool beats_plain_loops(const cnc::StagePlan& stage) {
  return stage.register_blocked || (!stage.wave.empty() && stage.wave[stage.loops.back()] != 0 && stage.vectorised);
}

// A stage that only combines a reduction has too little work to count.
bool tiled_always_wins(const TiledGraph& tiled) {
  return std::ranges::all_of(tiled.plan.stages, [](const cnc::StagePlan& stage) {
    return beats_plain_loops(stage) || stage.steps.front().starts_with('[');
  });
}

// Each step of a tiled plan has code for its borders, which takes several times as long to build as its plain loop.
bool too_slow_to_build(const TiledGraph& tiled) {
  return tiled.flow.actions.size() > most_steps_in_both && std::ranges::none_of(tiled.plan.stages, beats_plain_loops);
}

bool has_several_slices(const cnc::ItemPlan& item) {
  return std::ranges::any_of(item.moduli, [](Index modulus) { return modulus > 1; });
}

// Tiles get copies of the few values that they share, such as a pivot row, and can overwrite all others. The plain plan
// needs a second slice for the sake of those few, which doubles the memory that each round passes through.
bool halves_every_round(const TiledGraph& tiled, const TiledGraph& plain) {
  return std::ranges::all_of(tiled.plan.stages, [&](const cnc::StagePlan& stage) {
    return cnc::count_axes(stage, Kind::sequential) == 0 ||
           std::ranges::any_of(stage.buffers, [&](const cnc::BufferPlan& buffer) {
             return buffer.overwrites >= 0 && has_several_slices(plain.plan.items[buffer.item]);
           });
  });
}

}  // namespace

std::shared_ptr<const Schedule> plain_schedule_if_allowed(const poly::Model& model) {
  const ir::Graph& graph = model.graph();
  if (!graph.tiles.empty() || !graph.places.empty() || !graph.coarse_steps.empty()) return nullptr;
  try {
    return plain_schedule(model);
  } catch (const ScheduleError&) {
    return nullptr;
  }
}

Plans make_plans(const poly::Model& model, const Schedule& schedule, std::string_view last_rewrite) {
  Plans plans;
  const std::shared_ptr<const Schedule> plain = plain_schedule_if_allowed(model);
  if (!plain || tiled_adds_something(schedule, *plain)) plans.tiled = tile(model, schedule, {}, last_rewrite);
  if (!plain || (plans.tiled && tiled_always_wins(*plans.tiled))) return plans;
  try {
    plans.plain = tile_plainly(model, *plain, last_rewrite);
    if (!plans.tiled && std::ranges::any_of(plans.plain->plan.items, has_several_slices)) {
      std::shared_ptr<const TiledGraph> tiled = tile(model, schedule, {}, last_rewrite);
      if (halves_every_round(*tiled, *plans.plain) && !too_slow_to_build(*tiled)) return {.tiled = std::move(tiled)};
    }
    if (plans.tiled && too_slow_to_build(*plans.tiled)) plans.tiled.reset();
  } catch (const ScheduleError&) {  // The tiled plan asks less of isl, and may still be within its budget.
    if (!plans.tiled && !plans.plain) plans.tiled = tile(model, schedule, {}, last_rewrite);
  }
  return plans;
}

}  // namespace cncc::passes
