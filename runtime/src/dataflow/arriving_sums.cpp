#include "dataflow/arriving_sums.hpp"

#include "storage/sum_tree.hpp"

namespace cnc {
namespace {

struct Arrival {
  Tile phase;  // The first tile of the producer's phase.
  int buffer = 0;
  Summand summand;
};

Arrival arrival_of(const TileGraph& graph, const Delivery& delivery) {
  const ChannelPlan& channel = *graph.problem().channels[delivery.channel].plan;
  const Tiling& tiling = graph.tiling(channel.from_stage);
  const StageSpace& stage = tiling.space();
  const Point index = tiling.index(delivery.producer);
  const SumPlace place = sum_place(tiling, reduced_axes(stage, stage.plan->buffers[channel.from_buffer]), index);
  const Point phase = phase_start(tiling, index);
  return {{channel.from_stage, tiling.number(phase), phase, {}}, channel.from_buffer, {place, delivery.block}};
}

}  // namespace

void add_arriving_sums(const TilePorts& ports, int buffer, const View& into, Pool& pool) {
  const TileGraph& graph = ports.run.graph;
  const BufferSpace& space = ports.stage.buffers[buffer];
  const Adder adder{pool, *ports.reducer_of(buffer), space.element_size};
  const auto add = [&](const View& from, const StridedBox& cells) {
    combine_cells(into, from, cells, adder.element_size, adder.reducer);
  };
  ports.for_each_input(buffer, add);
  if (!graph.problem().plan.items[space.plan->item].order_matters) {
    ports.for_each_delivered(buffer, /*exact=*/false, add);
    return;
  }

  std::vector<Arrival> arrivals;
  for (const Delivery& delivery : ports.deliveries) {
    if (ports.target(delivery) == buffer) arrivals.push_back(arrival_of(graph, delivery));
  }
  const auto earlier = [&](const Arrival& a, const Arrival& b) {
    const bool same_phase = a.phase.stage == b.phase.stage && a.phase.number == b.phase.number;
    return same_phase ? a.buffer < b.buffer : graph.before(a.phase, b.phase);
  };
  std::ranges::sort(arrivals, earlier);
  std::vector<Summand> summands;
  for (std::size_t next = 0; next < arrivals.size(); ++next) {
    summands.push_back(std::move(arrivals[next].summand));
    if (next + 1 < arrivals.size() && !earlier(arrivals[next], arrivals[next + 1])) continue;
    adder.add_trees(summands, into);
    summands.clear();
  }
}

}  // namespace cnc
