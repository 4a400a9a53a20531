// The schedule and the two-level IR as text, for `--dump-after`.
#include <fmt/format.h>
#include <fmt/ostream.h>

#include <array>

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

}  // namespace

std::string to_string(const poly::Model& /*model*/, const Schedule& schedule) {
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

std::string to_string(const poly::Model& /*model*/, const TiledGraph& tiled) {
  std::string text;
  for (std::size_t index = 0; index < tiled.kernels.size(); ++index) {
    const cnc::StagePlan& stage = tiled.plan.stages[index];
    add_stage_head(text, index, stage.path, stage.axes);
    add_line(text, "  loops ({}), wave ({}), {} shared", fmt::join(stage.loops, ", "), fmt::join(stage.wave, ", "),
             tiled.kernels[index].shared_loops);
    for (const KernelStatement& statement : tiled.kernels[index].statements) {
      add_line(text, "  ({}): {} nests, {}", tiled.flow.actions[statement.action].name, statement.nests.size(),
               statement.vectorised ? "vectorised" : "serial");
    }
    if (stage.register_blocked) add_line(text, "  register blocks");
    for (std::size_t buffer = 0; buffer < stage.buffers.size(); ++buffer) {
      add_buffer(text, tiled.plan, buffer, stage.buffers[buffer]);
    }
  }
  for (const cnc::ChannelPlan& channel : tiled.plan.channels) {
    add_line(text, "channel from buffer {} of stage {} to buffer {} of stage {}: {} flows", channel.from_buffer,
             channel.from_stage, channel.to_buffer, channel.to_stage, channel.flows.size());
  }
  return text;
}

}  // namespace cncc::passes
