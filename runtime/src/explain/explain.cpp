#include "explain/explain.hpp"

#include <cmath>
#include <nlohmann/json.hpp>

#include "cost/parallelism.hpp"
#include "placement/prediction.hpp"
#include "tiling/sum_order.hpp"

namespace cnc {
namespace {

using Json = nlohmann::ordered_json;

Json describe_buffers(const Problem& problem, const StageSpace& stage, const TileCost& cost, const Box& tile) {
  Json buffers = Json::array();
  for (const BufferSpace& buffer : stage.buffers) {
    const TileCost::BufferBytes bytes = cost.bytes(buffer, tile);
    const BufferPlan& plan = *buffer.plan;
    if (bytes.unfolded == 0) continue;
    Json& entry = buffers.emplace_back();
    entry["item"] = problem.plan.items[plan.item].name;
    entry["use"] = plan.planes > 0        ? "folded"
                   : plan.overwrites >= 0 ? "written in place"
                   : plan.writes.empty()  ? "read"
                                          : "written";
    entry["planes"] = plan.planes;
    entry["bytes_unfolded"] = bytes.unfolded;
    entry["bytes"] = bytes.kept;
  }
  return buffers;
}

Json describe_exchanges(const Problem& problem, const Prediction& prediction, int stage) {
  Json exchanges = Json::array();
  for (const std::size_t index : prediction.exchanges_from(stage)) {
    const Route& route = prediction.survey.routes[index];
    const ExchangeForecast& exchange = prediction.run.exchanges[index];
    Json& entry = exchanges.emplace_back();
    entry["item"] = problem.plan.items[problem.plan.stages[stage].buffers[route.buffer].item].name;
    entry["to_stage"] = route.to_stage;
    entry["kind"] = exchange_name(exchange.kind);
    entry["bytes"] = exchange.bytes;
    entry["messages"] = exchange.messages;
  }
  return exchanges;
}

Json describe_stage(const Layout& layout, const Prediction& prediction, int index) {
  const Problem& problem = layout.graph().problem();
  const StageSpace& space = problem.stages[index];
  const StagePlan& plan = *space.plan;
  Json stage{{"steps", plan.steps},
             {"sequential_axes", axis_names(plan, AxisPlan::Kind::sequential)},
             {"axes", axis_names(plan, AxisPlan::Kind::tiled)},
             {"inner_axes", axis_names(plan, AxisPlan::Kind::whole)},
             {"tile", layout.sizes(index).sizes},
             {"tile_reason", layout.sizes(index).reason},
             {"loops", loop_names(plan)},
             {"vector_loop", plan.vectorised ? Json(plan.axes[plan.loops.back()].name) : Json()},
             {"register_blocked", plan.register_blocked},
             {"notes", plan.notes},
             {"placement", Json::array()},
             {"grid", Json::array()},
             {"placement_reason", reason_text(layout.placement(index).reason)}};
  for (const Share& share : layout.placement(index).shares) {
    stage["placement"].push_back(distribution_name(share.distribution));
    if (share.distribution.kind != Distribution::Kind::none) stage["grid"].push_back(share.parts);
  }
  stage["exchanges"] = describe_exchanges(problem, prediction, index);
  if (space.pieces.empty()) return stage;

  const TileCost cost(space, layout.machine());
  const TileEstimate estimate = cost.estimate(layout.sizes(index).sizes);
  stage["buffers"] = describe_buffers(problem, space, cost, estimate.tile);
  stage["estimated_steps"] = prediction.survey.stages[index].points;
  stage["estimated_tiles"] = prediction.survey.stages[index].tiles;
  stage["predicted_seconds"] = prediction.seconds_of(index);
  return stage;
}

Json describe_arrays(const Plan& plan, const ArrayShapes& shapes) {
  Json arrays = Json::array();
  for (const ArrayShape& array : shapes.all()) {
    if (array.slots == 0) continue;
    Json items = Json::array();
    for (const int item : array.items) items.push_back(plan.items[item].name);
    arrays.push_back({{"items", items}, {"slices", array.slots}, {"bytes", array.allocated_bytes()}});
  }
  return arrays;
}

}  // namespace

std::optional<double> bytes_in_phases(const Explained& run) {
  if (run.arrays == nullptr) return std::nullopt;
  const TileGraph& graph = run.layout.graph();
  const Machine& machine = run.layout.machine();
  double apart = 0;
  for (int index = 0; index < graph.stages(); ++index) {
    const StageSpace& stage = graph.tiling(index).space();
    double own = 0;
    for (const BufferSpace& buffer : stage.buffers) {
      if (buffer.writes.empty() || graph.problem().plan.items[buffer.plan->item].reducer < 0) continue;
      const TileCost cost(stage, machine);
      const TileEstimate estimate = cost.estimate(run.layout.sizes(index).sizes);
      const AxisSet reduced = reduced_axes(stage, *buffer.plan);
      double leaves = 1;
      double trees = 1;
      for (int axis = stage.sequential; axis < stage.sequential + stage.tiled; ++axis)
        (reduced[axis] ? leaves : trees) *= static_cast<double>(estimate.counts[axis]);
      if (leaves == 1 && buffer.plan->alone) continue;
      // Each run of neighbouring tiles that a worker takes leaves a subtree of every height.
      const double subtrees = rounds(graph.problem().plan, *buffer.plan) ? 2 * std::log2(leaves) / trees : 1;
      own += cost.bytes(buffer, estimate.tile).unfolded * trees * std::clamp(machine.threads * subtrees, 1.0, leaves);
    }
    apart = std::max(apart, own);
  }
  return run.arrays->allocated_bytes() + apart;
}

std::string explain_json(const Explained& run) {
  const Layout& layout = run.layout;
  const Plan& plan = layout.graph().problem().plan;
  const Prediction prediction(layout);
  Json all{{"threads", layout.machine().threads}, {"ranks", layout.machine().ranks}, {"stages", Json::array()}};
  const Parallelism parallelism(layout.graph(), prediction.survey, run.arrays != nullptr);
  for (int stage = 0; stage < layout.graph().stages(); ++stage) {
    Json& entry = all["stages"].emplace_back(describe_stage(layout, prediction, stage));
    entry["parallelism"] = parallelism.stages[stage].ratio();
    entry["leaves_threads_idle"] = parallelism.holds_up(stage, all_threads(layout.machine()));
  }
  all["parallelism"] = parallelism.all.ratio();
  all["calibrated"] = layout.machine().costs.calibrated;
  all["ranks_used"] = static_cast<Index>(prediction.ranks_used);
  all["predicted_seconds"] = prediction.run.seconds;
  all["predicted_bytes_sent"] = prediction.bytes_sent;
  all["predicted_messages"] = prediction.messages;
  all["predicted_balance"] = prediction.run.balance;
  all["predicted_array_bytes"] = prediction.run.array_bytes;
  all["predicted_peak_bytes"] = bytes_in_phases(run).value_or(prediction.run.live_bytes);
  all["vector_loops_checked"] = false;  // With the C++ compiler.
  all["plan"] = plan.plain ? "plain" : "tiled";
  all["plan_reason"] = run.plan_reason;
  all["arrays"] = run.arrays != nullptr ? describe_arrays(plan, *run.arrays) : Json::array();
  return all.dump(2) + "\n";
}

}  // namespace cnc
