#include "gpu/device_sums.hpp"

#include <bit>

namespace cnc::gpu {

SumLaunch plan_sum_launch(const StagePlan& stage, const Box& tile, const SumKernel& sum, SumLevel level) {
  const int innermost = static_cast<int>(stage.loops.size()) - 1;
  SumLaunch launch{.tile = tile,
                   .buffer = sum.buffer,
                   .level = level,
                   .dealt = level == SumLevel::cells ? sum.loops_of_cells : (1U << innermost) - 1,
                   .threads = uniform_box(innermost + 1, 0, 0)};
  for (int loop = 0; loop <= innermost; ++loop) {
    for (int axis = 0; axis < tile.rank && (launch.dealt >> loop & 1U) != 0; ++axis) {
      if (loop == 0 && !stage.wave.empty() ? stage.wave[axis] == 0 : axis != stage.loops[loop]) continue;
      launch.threads.lo[loop] += tile.lo[axis];
      launch.threads.hi[loop] += tile.hi[axis];
    }
  }
  const Index chunks = ceil_div(extent(tile, stage.loops.back()) / sum_lanes * sum_lanes, sum_chunk);
  if (level == SumLevel::lanes) launch.threads.hi[innermost] = chunks * sum_lanes - 1;
  if (level == SumLevel::chunks) launch.threads.hi[innermost] = chunks - 1;
  launch.count = static_cast<Index>(volume(launch.threads));
  return launch;
}

void DeviceSums::add_terms(Buffer* buffers, void* parameters) const {
  for (const SumKernel& sum : loaded_.sums) {
    for (const SumLevel level : {SumLevel::lanes, SumLevel::chunks, SumLevel::rows, SumLevel::cells}) {
      if (level != SumLevel::cells && !sum.has_rows) continue;
      SumLaunch launch = plan_sum_launch(*ports_.host().stage.plan, ports_.host().tile.box, sum, level);
      std::array<void*, 3> arguments{&launch, buffers, parameters};
      if (launch.count > 0) ports_.pipeline().launch(loaded_.add_terms, blocks_for(launch.count), 0, arguments.data());
    }
  }
}

void DeviceSums::combine(int buffer, const DeviceBlock& into, const DeviceBlock& from, const Box& cells,
                         bool resets) const {
  Residency& residency = ports_.residency();
  Combination combination{buffer, resets,
                          plan_copy(residency.use(into), residency.use(from), cells, into.element_size,
                                    /*word_size=*/into.element_size)};
  void* argument = &combination;
  ports_.pipeline().launch(loaded_.combine, blocks_for(combination.cells.words), 0, &argument);
}

DeviceBlock DeviceSums::identities(int buffer, const Box& box) const {
  DeviceBlock block = ports_.residency().allocate(box, element_size(buffer));
  combine(buffer, block, block, box, /*resets=*/true);
  return block;
}

DeviceSums::Arrival DeviceSums::arrival_of(const DevicePorts::Source& source) const {
  const TileGraph& graph = ports_.host().run.graph;
  const ChannelPlan& channel = *graph.problem().channels[source.delivery->channel].plan;
  const Tiling& tiling = graph.tiling(channel.from_stage);
  const Point index = tiling.index(source.delivery->producer);
  const Point phase = phase_start(tiling, index);
  const AxisSet reduced = reduced_axes(tiling.space(), tiling.space().plan->buffers[channel.from_buffer]);
  return {{channel.from_stage, tiling.number(phase), phase, {}},
          channel.from_buffer,
          sum_place(tiling, reduced, index),
          &source};
}

// As in storage/sum_tree.cpp. A leaf is fetched only when its turn comes, so that the others can be evicted.
DeviceSums::Partial DeviceSums::add_tree(int buffer, std::span<const Arrival> sorted) const {
  const DevicePorts::Source& first = *sorted.front().source;
  if (sorted.size() == 1) return {ports_.fetch(first, first.box, element_size(buffer)), first.box};
  const auto fork = static_cast<Index>(
      std::bit_floor(static_cast<std::uint64_t>(sorted.front().place.leaf ^ sorted.back().place.leaf)));
  const auto is_left = [&](const Arrival& arrival) { return (arrival.place.leaf & fork) == 0; };
  const std::size_t half =
      fork == 0 ? sorted.size() / 2 : std::ranges::partition_point(sorted, is_left) - sorted.begin();
  Partial left = add_tree(buffer, sorted.first(half));
  const Partial right = add_tree(buffer, sorted.subspan(half));
  if (!left.scratch || !contains(left.cells, right.cells)) {
    Hull both{left.cells, true};
    both.add(right.cells);
    Residency& residency = ports_.residency();
    const DeviceBlock sum = same_box(both.box, left.cells) ? residency.allocate(both.box, element_size(buffer))
                                                           : identities(buffer, both.box);
    ports_.pipeline().copy(residency.use(sum), residency.use(left.block), left.cells, sum.element_size);
    left = {sum, both.box, true};
  }
  combine(buffer, left.block, right.block, right.cells, /*resets=*/false);
  return left;
}

void DeviceSums::add_trees(int buffer, std::vector<Arrival> arrivals, const DeviceBlock& into) const {
  const auto tree_of = [](const Arrival& each) {
    return std::tuple(each.phase.stage, each.phase.number, each.buffer, each.place.tree);
  };
  std::ranges::sort(arrivals, [&](const Arrival& a, const Arrival& b) {
    if (a.phase.stage != b.phase.stage || a.phase.number != b.phase.number)
      return ports_.host().run.graph.before(a.phase, b.phase);
    return std::pair(tree_of(a), a.place.leaf) < std::pair(tree_of(b), b.place.leaf);
  });
  for (auto first = arrivals.begin(); first != arrivals.end();) {
    const auto end =
        std::find_if(first, arrivals.end(), [&](const Arrival& each) { return tree_of(each) != tree_of(*first); });
    const Partial total = add_tree(buffer, {first, end});
    combine(buffer, into, total.block, total.cells, /*resets=*/false);
    first = end;
  }
}

DeviceBlock DeviceSums::gather(int buffer, const DevicePorts::Sources& sources, const Box& box) const {
  const TilePorts& host = ports_.host();
  const bool order_matters = host.run.graph.problem().plan.items[host.stage.buffers[buffer].plan->item].order_matters;
  DeviceBlock total = identities(buffer, box);
  std::vector<Arrival> arrivals;
  for (const DevicePorts::Source& source : sources) {
    if (source.delivery != nullptr && order_matters) {
      arrivals.push_back(arrival_of(source));
      continue;
    }
    const DeviceBlock from = ports_.fetch(source, source.box, total.element_size);
    const auto add = [&](const Box& cells) { combine(buffer, total, from, cells, /*resets=*/false); };
    source.delivery != nullptr ? add(source.box) : ports_.scan_values(source, source.box, add);
  }
  add_trees(buffer, std::move(arrivals), total);
  return total;
}

}  // namespace cnc::gpu
