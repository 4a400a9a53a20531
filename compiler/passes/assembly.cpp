#include "passes/assembly.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "loops/rewrites.hpp"
#include "passes/lower.hpp"
#include "poly/watchdog.hpp"

namespace cncc::passes {
namespace {

constexpr unsigned long operations_per_statement = 20'000'000;
constexpr std::chrono::seconds kernel_time_per_statement{5};

std::shared_ptr<TiledGraph> with_items(const Dataflow& flow, const std::vector<CellBasis>& bases) {
  auto tiled = std::make_shared<TiledGraph>();
  tiled->flow = flow;
  int reducers = 0;
  for (std::size_t index = 0; index < bases.size(); ++index) {
    const FlowItem& item = flow.items[index];
    tiled->bases.push_back(bases[index].cell);
    tiled->plan.items.push_back({.name = item.name,
                                 .type = item.declared,
                                 .dimensions = item.dimensions,
                                 .indices = bases[index].cell.inverse().value().rows,
                                 .reducer = item.reduction == ir::Reduction::none ? -1 : reducers++,
                                 .order_matters = item.reduction == ir::Reduction::sum ||
                                                  item.reduction == ir::Reduction::product ||
                                                  item.reduction == ir::Reduction::custom});
  }
  return tiled;
}

cnc::StagePlan outline(const Stage& stage, const Dataflow& flow) {
  cnc::StagePlan plan{.steps = {flow.actions[stage.statements[stage.dominant].action].name},
                      .path = stage.path,
                      .axes = stage.axes,
                      .directed = stage.directed,
                      .default_sizes = stage.default_sizes,
                      .places = stage.places,
                      .notes = stage.notes};
  for (const Statement& statement : stage.statements) {
    const std::string& name = flow.actions[statement.action].name;
    if (std::ranges::count(plan.steps, name) == 0) plan.steps.push_back(name);
  }
  return plan;
}

// Notes what the loops around the stage's main step are like.
void summarise(loops::Nodes& nodes, int action, cnc::StagePlan& plan) {
  for (loops::Node& node : nodes) {
    const loops::Loop* const loop = node.as<loops::Loop>();
    const bool has_lanes = node.as<loops::VectorRow>() != nullptr || (loop != nullptr && loop->has_lanes());
    plan.register_blocked = plan.register_blocked || node.as<loops::Accumulate>() != nullptr;
    if (const loops::VectorRow* row = node.as<loops::VectorRow>()) plan.grouped = plan.grouped || row->group;
    plan.strided = plan.strided || (has_lanes && loop != nullptr && loop->stride > 1);
    for (loops::Nodes* inner : loops::children(node)) {
      summarise(*inner, action, plan);
      if (has_lanes) loops::for_each_call(*inner, [&](loops::Call& call) { plan.vectorised |= call.action == action; });
    }
  }
}

}  // namespace

Assembly::Assembly(const poly::Model& model, const Schedule& schedule, const std::vector<CellBasis>& bases,
                   std::string_view last_rewrite)
    : model_(model),
      last_rewrite_(last_rewrite),
      tiled_(with_items(schedule.flow, bases)),
      channels_(model, tiled_->flow, bases, tiled_->plan) {}

cnc::StagePlan& Assembly::add_stage(const PlacedStage& placed, const StageBuffers& buffers, const LoopOrder& order,
                                    const Storage& storage, const std::vector<std::string>& notes) {
  cnc::StagePlan& plan = tiled_->plan.stages.emplace_back(outline(*placed.stage, tiled_->flow));
  plan.notes.insert(plan.notes.end(), notes.begin(), notes.end());
  plan.buffers = storage.buffers;
  plan.loops = order.loops;
  plan.wave = order.wave;
  for (const Site& site : placed.sites) {
    if (site.statement != placed.stage->dominant) continue;
    plan.accesses += site.cell ? 1 : site.window_cells;
    plan.walks = plan.walks || (!site.cell && site.window_cells == 0);
  }

  loops::Kernel& kernel = tiled_->kernels.emplace_back(lower(model_, tiled_->flow, placed, buffers, order, storage));
  for (std::size_t buffer = 0; buffer < plan.buffers.size(); ++buffer)
    plan.buffers[buffer].scatters = kernel.buffers[buffer].scatters;
  loops::optimise(kernel, last_rewrite_);
  summarise(kernel.body, placed.statements[placed.stage->dominant].action, plan);
  channels_.add_stage(placed, buffers);
  return plan;
}

std::shared_ptr<const TiledGraph> Assembly::finish() {
  within_limits([&] { channels_.finish(); });
  return tiled_;
}

void Assembly::within_limits(const Stage& stage, const std::function<void()>& work) const {
  within_limits(tiled_->flow.actions[stage.statements[stage.dominant].action], stage.statements.size(), work);
}

void Assembly::within_limits(const std::function<void()>& work) const {
  const std::vector<Action>& actions = tiled_->flow.actions;
  within_limits(actions.empty() ? Action{} : actions.front(), actions.size() + 1, work);
}

void Assembly::within_limits(const Action& action, std::size_t statements, const std::function<void()>& work) const {
  const auto error = [&](std::string_view why) {
    return ScheduleError{ScheduleError::Kind::too_complex, action.range,
                         fmt::format("{} the tiles of ({})", why, action.name),
                         "simplify its conditions and indices, or split the step"};
  };
  try {
    const poly::Budget budget(model_.context().ctx(), operations_per_statement * statements);
    const poly::Watchdog watchdog(model_.context().ctx(), kernel_time_per_statement * statements);
    work();
  } catch (const isl::exception&) {  // A spent budget can also surface as a null object, one call later.
    throw error("isl spent its budget on");
  } catch (const std::overflow_error&) {
    throw error("64-bit coefficients do not suffice for");
  }
}

}  // namespace cncc::passes
