#include "tiling/exchange.hpp"

#include "tiling/sum_order.hpp"

namespace cnc {

bool is_relayed(const TileGraph& graph, const Channel& channel, const Shares& shares) {
  constexpr double most_bytes = 16 << 10;  // A larger result is better combined in parts, each on its own rank.
  const ChannelPlan& ends = *channel.plan;
  const Tiling& tiling = graph.tiling(ends.from_stage);
  const StageSpace& stage = tiling.space();
  const BufferSpace& buffer = stage.buffers[ends.from_buffer];
  if (graph.problem().plan.items[buffer.plan->item].reducer < 0 || ends.from_stage == ends.to_stage ||
      channel.flows.empty() || channel.on_demand) {
    return false;
  }
  const AxisSet reduced = reduced_axes(stage, *buffer.plan);
  Box phase = channel.flows.front().bounds().writer;
  bool is_spread = false;
  for (int axis = 0; axis < tiling.indices().rank; ++axis) {
    is_spread = is_spread || shares[axis].parts > 1;
    if (axis < stage.sequential) phase.lo[axis] = phase.hi[axis] = phase.lo[axis] + extent(phase, axis) / 2;
    if (axis < stage.sequential ? shares[axis].parts > 1 : !reduced[axis] && extent(tiling.indices(), axis) > 1)
      return false;
  }
  const Hull cells = written_cells(buffer.writes, phase);
  return is_spread && cells.any && volume(cells.box) * static_cast<double>(buffer.element_size) <= most_bytes;
}

}  // namespace cnc
