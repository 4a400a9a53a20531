// Runs the passes that turn stages into the two-level IR.
#include <fmt/format.h>

#include <algorithm>

#include "passes/channels.hpp"
#include "passes/coarse.hpp"
#include "passes/kernel.hpp"
#include "poly/watchdog.hpp"

namespace cncc::passes {
namespace {

constexpr unsigned long operations_per_statement = 20'000'000;
constexpr std::chrono::seconds kernel_time_per_statement{5};

void add_items(const std::vector<Layout>& layouts, TiledGraph& tiled) {
  int reducers = 0;
  for (std::size_t index = 0; index < layouts.size(); ++index) {
    const FlowItem& item = tiled.flow.items[index];
    tiled.layouts.push_back(layouts[index].cell);
    tiled.plan.items.push_back(
        {.name = item.name,
         .type = item.declared,
         .dimensions = item.dimensions,
         .indices = layouts[index].cell.inverse().value().rows,
         .reducer = item.reduction == ir::Reduction::none ? -1 : reducers++,
         .order_matters = item.reduction == ir::Reduction::sum || item.reduction == ir::Reduction::product});
  }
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

void add_stage(const poly::Model& model, const Stage& stage, const std::vector<Layout>& layouts,
               ChannelBuilder& channels, TiledGraph& tiled, const StageVisitor& visit) {
  const int index = static_cast<int>(tiled.plan.stages.size());
  cnc::StagePlan& plan = tiled.plan.stages.emplace_back(outline(stage, tiled.flow));

  const PlacedStage placed = place_stage(model, tiled.flow, stage, layouts);
  const StageBuffers buffers = assign_buffers(placed, index, tiled.flow, layouts);
  const std::vector<bool> streamed = streamable_buffers(placed, buffers, tiled.flow, plan.notes);
  const LoopOrder order = choose_loop_order(placed, buffers, streamed, layouts);
  const Storage storage = plan_storage(placed, buffers, streamed, order, tiled.flow, plan.notes);
  const Kernel& kernel = tiled.kernels.emplace_back(build_kernel(model, tiled.flow, placed, buffers, order, storage));

  plan.buffers = storage.buffers;
  plan.loops = order.loops;
  plan.wave = order.wave;
  plan.vectorised = kernel.statements[kernel.dominant].vectorised;
  plan.register_blocked = kernel.register_block.has_value();
  plan.coarse = plan_coarse_steps(model, tiled.flow, placed, layouts);
  channels.add_stage(placed, buffers);
  if (visit) visit(placed, buffers, tiled);
}

// Runs `work` within a budget, and blames `action` if that or 64 bits do not suffice.
void within_limits(const poly::Model& model, const Action& action, std::size_t statements,
                   const std::function<void()>& work) {
  const auto error = [&](std::string_view why) {
    return ScheduleError{ScheduleError::Kind::too_complex, action.range,
                         fmt::format("{} the tiles of ({})", why, action.name),
                         "simplify its conditions and indices, or split the step"};
  };
  try {
    const poly::Budget budget(model.context().ctx(), operations_per_statement * statements);
    const poly::Watchdog watchdog(model.context().ctx(), kernel_time_per_statement * statements);
    work();
  } catch (const isl::exception&) {  // A spent budget can also surface as a null object, one call later.
    throw error("isl spent its budget on");
  } catch (const std::overflow_error&) {
    throw error("64-bit coefficients do not suffice for");
  }
}

}  // namespace

std::shared_ptr<const TiledGraph> tile(const poly::Model& model, const Schedule& schedule, const StageVisitor& visit) {
  auto tiled = std::make_shared<TiledGraph>();
  tiled->flow = schedule.flow;
  const std::vector<Layout> layouts = choose_layouts(model, schedule);
  add_items(layouts, *tiled);

  ChannelBuilder channels(model, tiled->flow, layouts, tiled->plan);
  for (const Stage& stage : schedule.stages) {
    within_limits(model, schedule.flow.actions[stage.statements[stage.dominant].action], stage.statements.size(),
                  [&] { add_stage(model, stage, layouts, channels, *tiled, visit); });
  }
  within_limits(model, schedule.flow.actions.empty() ? Action{} : schedule.flow.actions.front(),
                schedule.flow.actions.size() + 1, [&] { channels.finish(); });
  return tiled;
}

}  // namespace cncc::passes
