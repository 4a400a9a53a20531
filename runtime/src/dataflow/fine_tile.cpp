#include "dataflow/fine_tile.hpp"

#include "dataflow/arriving_sums.hpp"
#include "storage/faces.hpp"
#include "storage/rims.hpp"

namespace cnc {

namespace {

// A face that was just read is still in cache, which fresh memory is not.
std::optional<SuperItem> take_over_face(const TilePorts& ports, int buffer, const Box& cells) {
  for (const Delivery& delivery : ports.deliveries) {
    const ChannelPlan& ends = *ports.run.graph.problem().channels[delivery.channel].plan;
    if (ends.from_stage != ports.tile.stage || ends.from_buffer != buffer || ends.to_buffer != buffer) continue;
    if (auto block = over_loaded_face(delivery.block, cells, ports.stage.plan->wave)) return block;
  }
  return std::nullopt;
}

}  // namespace

bool has_large_face(const TilePorts& ports, int buffer) {
  constexpr double large_face_bytes = 128 << 10;
  const auto size = static_cast<double>(ports.stage.buffers[buffer].element_size);
  return std::ranges::any_of(ports.outboxes[buffer].requests,
                             [&](const Box& cells) { return volume(cells) * size >= large_face_bytes; });
}

void FineTiles::open_streamed(const TilePorts& ports, int buffer) {
  Outbox& outbox = ports.outboxes[buffer];
  streams_.open(buffer, ports.tile.box, pool_, buffers_[buffer]);
  ports.for_each_source(buffer,
                        [&](const View& from, const StridedBox& cells) { streams_.add_load(buffer, from, cells); });
  ports.for_each_output(buffer,
                        [&](const View& into, const StridedBox& cells) { streams_.add_store(buffer, into, cells); });
  (has_large_face(ports, buffer) ? separate_faces : merge_requests)(outbox.requests);
  for (const Box& cells : outbox.requests) {
    std::optional<SuperItem> block = ports.is_recorded ? std::nullopt : take_over_face(ports, buffer, cells);
    if (!block)
      block =
          allocate_super_item(pool_, cells, ports.stage.buffers[buffer].element_size, streams_.row_dimension(cells));
    streams_.add_store(buffer, outbox.exports.emplace_back(std::move(*block)).view, StridedBox(cells));
  }
}

// A buffer that only reads, and from one source, is that source if the strides suit the kernel.
bool FineTiles::borrow(const TilePorts& ports, int buffer, const Box& cells) {
  const BufferSpace& space = ports.stage.buffers[buffer];
  int sources = 0;
  Delivery* delivered = nullptr;
  View view;
  for (Delivery& delivery : ports.deliveries) {
    if (ports.target(delivery) != buffer) continue;
    ++sources;
    delivered = &delivery;
    view = delivery.block.view;
  }
  for (const ArrayUse& use : space.inputs) {
    if (!read_cells(use.relations, ports.tile.box).any) continue;
    ++sources;
    view = ports.run.arrays.input(use.array).view(ports.run.arguments.inputs[use.array], cells);
  }
  const int unit = space.plan->unit_dimension;
  if (sources != 1 || (unit >= 0 && extent(cells, unit) > 1 && view.stride[unit] != space.plan->unit_stride))
    return false;
  static_cast<View&>(buffers_[buffer]) = view;
  if (delivered != nullptr) memories_[buffer] = std::move(delivered->block.memory);
  return true;
}

bool FineTiles::overwrite(const BufferSpace& space, int buffer, const Box& cells) {
  const int old = space.plan->overwrites;
  if (old < 0 || !memories_[old].unshared()) return false;
  const Box place = shifted(cells, space.plan->overwrite_shift);
  if (!contains(buffers_[old].box, place)) return false;
  static_cast<View&>(buffers_[buffer]) = {address(buffers_[old], place.lo, space.element_size), cells,
                                          buffers_[old].stride};
  memories_[buffer] = std::move(memories_[old]);
  return true;
}

void FineTiles::open_whole(const TilePorts& ports, int buffer) {
  const BufferSpace& space = ports.stage.buffers[buffer];
  const Box& tile = ports.tile.box;
  Buffer& opened = buffers_[buffer];
  Hull cells = space.plan->aligned ? Hull{tile, true} : written_cells(space.writes, tile);
  // An edge may ask for cells that turn out not to be made.
  for (const Box& request : ports.outboxes[buffer].requests) cells.add(request);
  opened.fed = false;
  for (const int index : ports.stage.incoming) {
    const Channel& channel = ports.run.graph.problem().channels[index];
    const ChannelPlan& ends = *channel.plan;
    if (ends.to_buffer != buffer || ends.from_stage != ports.tile.stage || ends.from_buffer == buffer) continue;
    if (const Hull own = TileGraph::carried(channel, tile, tile); own.any) {
      cells.add(own.box);
      opened.fed = true;
    }
  }
  for (const Delivery& delivery : ports.deliveries) {
    if (ports.target(delivery) == buffer) cells.add(delivery.block.view.box);
  }
  for (const ArrayUse& use : space.inputs) {
    if (const Hull read = read_cells(use.relations, tile); read.any) cells.add(read.box);
  }
  const Problem& problem = ports.run.graph.problem();
  std::vector<std::pair<int, Box>> rims;
  if (const Hull read = problem.rim_cells.empty() ? Hull{} : read_cells(space.reads, tile); read.any) {
    for_each_rim(problem, space.plan->item, read.box, [&](int rim, const Box& part) {
      rims.emplace_back(rim, part);
      cells.add(part);
    });
  }
  // A window combines an open sum early, when some of its cells may have been given nothing yet.
  const Hull combined = ports.reducer_of(buffer) != nullptr ? read_cells(space.reads, tile) : Hull{};
  const bool lacks_cells = combined.any && !(cells.any && contains(cells.box, combined.box));
  if (lacks_cells) cells.add(combined.box);
  if (!cells.any) return;
  if (rims.empty() && !lacks_cells &&
      (space.plan->writes.empty() ? !opened.fed && borrow(ports, buffer, cells.box)
                                  : overwrite(space, buffer, cells.box)))
    return;

  SuperItem block =
      allocate_super_item(pool_, cells.box, space.element_size, space.plan->unit_dimension, space.plan->unit_stride);
  if (const Reducer* reducer = ports.reducer_of(buffer)) {
    reducer->reset(block.memory.data(), static_cast<Index>(volume(cells.box)));
    add_arriving_sums(ports, buffer, block.view, pool_);
  } else {
    ports.for_each_source(buffer, [&](const View& from, const StridedBox& part) {
      copy_cells(block.view, from, part, space.element_size);
    });
  }
  for (const auto& [rim, part] : rims)
    fill_rim(ports.run.program, ports.run.arguments, rim, block.view, part, space.element_size);
  static_cast<View&>(opened) = block.view;
  memories_[buffer] = std::move(block.memory);
}

// Small requests get copies, so that they neither pin the buffer nor keep its main reader from overwriting it.
void FineTiles::export_whole(const TilePorts& ports, int buffer) {
  Outbox& outbox = ports.outboxes[buffer];
  const View& view = buffers_[buffer];
  const std::size_t size = ports.stage.buffers[buffer].element_size;
  if (!memories_[buffer]) return;
  ports.for_each_output(buffer,
                        [&](const View& into, const StridedBox& cells) { copy_cells(into, view, cells, size); });

  const double small = volume(view.box) / 4;
  std::erase_if(outbox.requests, [&](const Box& cells) { return volume(cells) > small; });
  merge_requests(outbox.requests);
  outbox.exports.push_back({std::move(memories_[buffer]), view});
  for (const Box& cells : outbox.requests) {
    if (volume(cells) > small) continue;
    copy_cells(outbox.exports.emplace_back(allocate_super_item(pool_, cells, size)).view, view, cells, size);
  }
}

Index FineTiles::run_kernel(const TilePorts& ports, const auto& open_folded) {
  const int count = static_cast<int>(ports.stage.buffers.size());
  if (std::ssize(buffers_) < count) {
    buffers_.resize(count);
    memories_.resize(count);
    gapped_.resize(count);
  }
  const StageCode& code = ports.run.stages[ports.tile.stage];
  auto* kernel = code.run;
  streams_.start(ports.stage, code.words);
  for (int buffer = count - 1; buffer >= 0; --buffer) {  // Those that only read come last, and may be overwritten.
    const BufferPlan& plan = *ports.stage.buffers[buffer].plan;
    const auto stayed_behind = [&](const Delivery& delivery) {
      return delivery.withheld && ports.target(delivery) == buffer;
    };
    buffers_[buffer].gaps = nullptr;
    if (plan.planes > 0) {
      open_folded(buffer);
    } else if (plan.gathers && std::ranges::any_of(ports.deliveries, stayed_behind)) {
      gapped_[buffer].open(ports, buffer, buffers_[buffer]);
      kernel = code.run_with_gaps;
    } else {
      open_whole(ports, buffer);
    }
  }

  const Index steps = kernel({&ports.run.arguments, &ports.tile.box, buffers_.data(), &streams_});
  ports.deliveries.clear();

  for (int buffer = 0; buffer < count; ++buffer) {
    const BufferPlan& plan = *ports.stage.buffers[buffer].plan;
    if (plan.planes == 0 && !plan.writes.empty()) export_whole(ports, buffer);
    memories_[buffer] = {};
  }
  return steps;
}

Index FineTiles::run(const TilePorts& ports) {
  return run_kernel(ports, [&](int buffer) { open_streamed(ports, buffer); });
}

Index FineTiles::repeat(const TilePorts& ports, std::span<const StreamRecord> records,
                        std::span<std::byte* const> sources, std::span<const Memory> exports) {
  return run_kernel(ports, [&](int buffer) {
    const StreamRecord& record = records[buffer];
    streams_.reopen(buffer, record.plan, ports.tile.box, pool_, buffers_[buffer]);
    for (std::byte* source : sources.subspan(record.first_source, record.sources)) streams_.add_block(buffer, source);
    for (const Memory& block : exports.subspan(record.first_export, record.exports))
      streams_.add_block(buffer, block.data());
  });
}

}  // namespace cnc
