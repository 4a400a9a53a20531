// The schedule and the two-level IR as text, for `--dump-after`.
#include <fmt/format.h>
#include <fmt/ostream.h>

#include <array>

#include "loops/print.hpp"
#include "passes/schedule.hpp"
#include "passes/tiled_graph.hpp"

namespace cncc::passes {
namespace {

template <class... Arguments>
void add_line(std::string& text, fmt::format_string<Arguments...> format, Arguments&&... arguments) {
  text += fmt::format(format, std::forward<Arguments>(arguments)...) + "\n";
}

void add_stage_head(std::string& text, std::size_t index, const std::vector<int>& path,
                    const std::vector<cnc::AxisPlan>& axes) {
  constexpr std::array kinds{"sequential", "tiled", "whole"};
  add_line(text, "stage {} at {}", index, fmt::join(path, "."));
  for (const cnc::AxisPlan& axis : axes) {
    add_line(text, "  {} axis {}{}", kinds.at(static_cast<int>(axis.kind)), axis.name,
             axis.carries ? "" : ", parallel");
  }
}

void add_buffer(std::string& text, const cnc::Plan& plan, std::size_t index, const cnc::BufferPlan& buffer) {
  std::vector<std::string> traits{fmt::format("{} writes, {} reads", buffer.writes.size(), buffer.reads.size())};
  if (buffer.aligned) traits.emplace_back("aligned");
  if (buffer.planes > 0)
    traits.push_back(fmt::format("{} planes, halo ({})", buffer.planes, fmt::join(buffer.halo, ", ")));
  if (buffer.turns()) traits.push_back(fmt::format("shift ({})", fmt::join(buffer.shift, ", ")));
  if (buffer.unit_dimension >= 0) {
    traits.push_back(fmt::format("stride {} in dimension {}", buffer.unit_stride, buffer.unit_dimension));
  }
  if (buffer.overwrites >= 0) traits.push_back(fmt::format("overwrites buffer {}", buffer.overwrites));
  add_line(text, "  buffer {} of [{}]: {}", index, plan.items[buffer.item].name, fmt::join(traits, ", "));
}

std::string for_each_plan(const Plans& plans, const std::function<void(std::string&, const TiledGraph&)>& add) {
  std::string text;
  for (const auto& plan : {plans.tiled, plans.plain}) {
    if (!plan) continue;
    add_line(text, "the {} plan", plan->plan.plain ? "plain" : "tiled");
    add(text, *plan);
  }
  return text;
}

std::string schedule_text(const Schedule& schedule) {
  std::string text;
  for (std::size_t index = 0; index < schedule.stages.size(); ++index) {
    const Stage& stage = schedule.stages[index];
    add_stage_head(text, index, stage.path, stage.axes);
    for (const Statement& statement : stage.statements) {
      add_line(text, "  ({}) over {}", schedule.flow.actions[statement.action].name, fmt::streamed(statement.domain));
      for (const isl::pw_aff& axis : statement.axes) add_line(text, "    {}", fmt::streamed(axis));
    }
  }
  return text;
}

}  // namespace

std::string schedules_to_string(const poly::Model& model, const Schedule& schedule) {
  const std::shared_ptr<const Schedule> plain = plain_schedule_if_allowed(model);
  return "the tiled plan\n" + schedule_text(schedule) + (plain ? "the plain plan\n" + schedule_text(*plain) : "");
}

std::string to_string(const poly::Model& /*model*/, const Plans& plans) {
  return for_each_plan(plans, [](std::string& text, const TiledGraph& tiled) {
    const cnc::Plan& plan = tiled.plan;
    for (const cnc::ItemPlan& item : plan.plain ? plan.items : std::vector<cnc::ItemPlan>{}) {
      add_line(text, "[{}] in array {}: moduli ({}), stride 1 in dimension {}", item.name, item.array,
               fmt::join(item.moduli, ", "), item.unit_dimension);
    }
    for (const cnc::RimPlan& rim : plan.rims) add_line(text, "a rim of [{}]", plan.items[rim.item].name);
    for (std::size_t index = 0; index < plan.stages.size(); ++index) {
      const cnc::StagePlan& stage = plan.stages[index];
      add_stage_head(text, index, stage.path, stage.axes);
      add_line(text, "  ({}): loops ({}), wave ({})", fmt::join(stage.steps, "), ("), fmt::join(stage.loops, ", "),
               fmt::join(stage.wave, ", "));
      for (std::size_t buffer = 0; buffer < stage.buffers.size(); ++buffer)
        add_buffer(text, plan, buffer, stage.buffers[buffer]);
    }
    for (const cnc::ChannelPlan& channel : plan.channels) {
      add_line(text, "channel from buffer {} of stage {} to buffer {} of stage {}: {} flows", channel.from_buffer,
               channel.from_stage, channel.to_buffer, channel.to_stage, channel.flows.size());
    }
  });
}

std::string kernels_to_string(const poly::Model& model, const Plans& plans) {
  return for_each_plan(plans, [&](std::string& text, const TiledGraph& tiled) {
    std::vector<std::string> actions;
    for (const Action& action : tiled.flow.actions) actions.push_back(action.name);
    for (std::size_t index = 0; index < tiled.kernels.size(); ++index) {
      add_line(text, "stage {}", index);
      text += loops::to_string(model.graph(), actions, tiled.kernels[index]);
    }
  });
}

}  // namespace cncc::passes
