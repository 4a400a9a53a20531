#include "schedule/tile_runner.hpp"

namespace cnc {

const Reducer* TileRunner::reducer_of(int buffer) const {
  const int reducer = problem_.plan.items[stage_->buffers[buffer].plan->item].reducer;
  return reducer < 0 ? nullptr : &run_.program.reducers[reducer];
}

void TileRunner::route(std::vector<Edge>& local) {
  run_.graph.successors(*tile_, local);
  remotes_.clear();
  std::erase_if(local, [&](const Edge& edge) {
    const int owner = run_.graph.owner(edge.tile);
    if (owner != run_.rank) remotes_[owner].edges.push_back(edge);
    return owner != run_.rank;
  });
  for (const Edge& edge : local)
    slots_[problem_.channels[edge.channel].plan->from_buffer].requests.push_back(edge.cells);
  for (auto& [rank, remote] : remotes_) {
    remote.parcels = parcels_for(problem_, tile_->stage, remote.edges);
    for (const Parcel& parcel : remote.parcels) slots_[parcel.buffer].requests.push_back(parcel.cells);
  }
}

// Aligned blocks go first and whole: what they hold beside their values is overwritten by the exact copies of the
// true sources. Partial values need no care, since a cell that a tile never wrote holds the identity.
template <class Visit>
void TileRunner::for_each_source(int buffer, const Visit& visit) {
  const bool partial = reducer_of(buffer) != nullptr;
  for (const bool exact : {false, true}) {
    for (const Delivery& delivery : *deliveries_) {
      const ChannelPlan& channel = *problem_.channels[delivery.channel].plan;
      const BufferSpace& source = problem_.stages[channel.from_stage].buffers[channel.from_buffer];
      if (channel.to_buffer != buffer || exact == (source.plan->aligned || partial)) continue;
      const View& view = delivery.block.view;
      if (!exact) {
        visit(view, view.box);
        continue;
      }
      const Tiling& tiling = run_.graph.tiling(channel.from_stage);
      const Box producer = tiling.points_of(tiling.index(delivery.producer));
      for (const Relation& write : source.writes) {
        write.scan(view.box, producer, {}, [&](const Box& cells) { visit(view, cells); });
      }
    }
  }
  for (const ArrayUse& use : stage_->buffers[buffer].inputs) {
    const Hull wanted = read_cells(use.relations, tile_->box);
    if (!wanted.any) continue;
    for (const Relation& piece : problem_.input_cells[use.array]) {
      piece.scan(wanted.box, [&](const Box& cells) {
        visit(run_.arrays.input(use.array).view(run_.arguments.inputs[use.array], cells), cells);
      });
    }
  }
}

template <class Visit>
void TileRunner::for_each_output(int buffer, const Visit& visit) {
  for (const ArrayUse& use : stage_->buffers[buffer].outputs) {
    for (const Relation& relation : use.relations) {
      if (Box near = tile_->box; !intersect(near, relation.bounds().writer)) continue;
      relation.scan(relation.bounds().cells, tile_->box, {}, [&](const Box& cells) {
        visit(run_.arrays.output(use.array).view(run_.arguments.outputs[use.array], cells), cells);
      });
    }
  }
}

void TileRunner::open_streamed(int buffer) {
  Slot& slot = slots_[buffer];
  streams_.open(buffer, tile_->box, pool_, buffers_[buffer]);
  for_each_source(buffer, [&](const View& from, const Box& cells) { streams_.add_load(buffer, from, cells); });
  for_each_output(buffer, [&](const View& into, const Box& cells) { streams_.add_store(buffer, into, cells); });
  merge_requests(slot.requests);
  for (const Box& cells : slot.requests) {
    const Block& block = slot.exports.emplace_back(
        allocate_block(pool_, cells, stage_->buffers[buffer].element_size, streams_.row_dimension(cells)));
    streams_.add_store(buffer, block.view, cells);
  }
}

// A buffer that only reads, and from one source, is that source if the strides suit the kernel.
bool TileRunner::borrow(int buffer, const Hull& cells) {
  const BufferSpace& space = stage_->buffers[buffer];
  int sources = 0;
  Delivery* delivered = nullptr;
  View view;
  for (Delivery& delivery : *deliveries_) {
    if (target(delivery) != buffer) continue;
    ++sources;
    delivered = &delivery;
    view = delivery.block.view;
  }
  for (const ArrayUse& use : space.inputs) {
    if (!read_cells(use.relations, tile_->box).any) continue;
    ++sources;
    view = run_.arrays.input(use.array).view(run_.arguments.inputs[use.array], cells.box);
  }
  const int unit = space.plan->unit_dimension;
  if (sources != 1 || (unit >= 0 && extent(cells.box, unit) > 1 && view.stride[unit] != space.plan->unit_stride))
    return false;
  static_cast<View&>(buffers_[buffer]) = view;
  if (delivered != nullptr) slots_[buffer].memory = std::move(delivered->block.memory);
  return true;
}

bool TileRunner::overwrite(int buffer, const Box& cells) {
  const BufferSpace& space = stage_->buffers[buffer];
  const int old = space.plan->overwrites;
  if (old < 0 || !slots_[old].memory.unshared()) return false;
  const Box place = shifted(cells, space.plan->overwrite_shift);
  if (!contains(buffers_[old].box, place)) return false;
  static_cast<View&>(buffers_[buffer]) = {address(buffers_[old], place.lo, space.element_size), cells,
                                          buffers_[old].stride};
  slots_[buffer].memory = std::move(slots_[old].memory);
  return true;
}

void TileRunner::open_whole(int buffer) {
  const BufferSpace& space = stage_->buffers[buffer];
  Buffer& opened = buffers_[buffer];
  Hull cells = space.plan->aligned ? Hull{tile_->box, true} : written_cells(space.writes, tile_->box);
  // An edge may ask for cells that turn out not to be made.
  for (const Box& request : slots_[buffer].requests) cells.add(request);
  opened.fed = false;
  for (const int index : stage_->incoming) {
    const Channel& channel = problem_.channels[index];
    const ChannelPlan& ends = *channel.plan;
    if (ends.to_buffer != buffer || ends.from_stage != tile_->stage || ends.from_buffer == buffer) continue;
    if (const Hull own = TileGraph::carried(channel, tile_->box, tile_->box); own.any) {
      cells.add(own.box);
      opened.fed = true;
    }
  }
  for (const Delivery& delivery : *deliveries_) {
    if (target(delivery) == buffer) cells.add(delivery.block.view.box);
  }
  for (const ArrayUse& use : space.inputs) {
    if (const Hull read = read_cells(use.relations, tile_->box); read.any) cells.add(read.box);
  }
  if (!cells.any) return;
  if (space.plan->writes.empty() ? !opened.fed && borrow(buffer, cells) : overwrite(buffer, cells.box)) return;

  Block block =
      allocate_block(pool_, cells.box, space.element_size, space.plan->unit_dimension, space.plan->unit_stride);
  const Reducer* reducer = reducer_of(buffer);
  if (reducer != nullptr) reducer->reset(block.memory.data(), static_cast<Index>(volume(cells.box)));
  for_each_source(buffer, [&](const View& from, const Box& part) {
    if (reducer != nullptr) {
      combine_cells(block.view, from, part, space.element_size, *reducer);
    } else {
      copy_cells(block.view, from, part, space.element_size);
    }
  });
  static_cast<View&>(opened) = block.view;
  slots_[buffer].memory = std::move(block.memory);
}

// Small requests get copies, so that they neither pin the buffer nor keep its main reader from overwriting it.
void TileRunner::export_whole(int buffer) {
  Slot& slot = slots_[buffer];
  const View& view = buffers_[buffer];
  const std::size_t size = stage_->buffers[buffer].element_size;
  if (!slot.memory) return;
  for_each_output(buffer, [&](const View& into, const Box& cells) { copy_cells(into, view, cells, size); });

  const double small = volume(view.box) / 4;
  std::erase_if(slot.requests, [&](const Box& cells) { return volume(cells) > small; });
  merge_requests(slot.requests);
  for (const Box& cells : slot.requests) {
    if (volume(cells) > small) continue;
    copy_cells(slot.exports.emplace_back(allocate_block(pool_, cells, size)).view, view, cells, size);
  }
  slot.exports.push_back({std::move(slot.memory), view});
}

const Block& TileRunner::export_of(int buffer, const Box& cells) const {
  return *std::ranges::find_if(slots_[buffer].exports,
                               [&](const Block& block) { return contains(block.view.box, cells); });
}

void TileRunner::run(const Tile& tile, std::vector<Delivery>& deliveries, TileResult& result) {
  tile_ = &tile;
  stage_ = &problem_.stages[tile.stage];
  deliveries_ = &deliveries;
  const int count = static_cast<int>(stage_->buffers.size());
  if (std::ssize(slots_) < count) {
    slots_.resize(count);
    buffers_.resize(count);
  }
  result.signals.clear();
  result.messages.clear();
  result.values_sent = 0;
  route(result.signals.edges);

  // Partial values are combined in an order that no thread or rank can change.
  if (std::ranges::any_of(deliveries,
                          [&](const Delivery& delivery) { return reducer_of(target(delivery)) != nullptr; })) {
    const auto order = [](const Delivery& delivery) { return std::pair(delivery.channel, delivery.producer); };
    std::ranges::sort(deliveries, {}, order);
  }
  streams_.start(*stage_);
  for (int buffer = count - 1; buffer >= 0; --buffer) {  // Those that only read come last, and may be overwritten.
    if (stage_->buffers[buffer].plan->planes > 0) {
      open_streamed(buffer);
    } else {
      open_whole(buffer);
    }
  }

  result.steps = run_.program.stages[tile.stage].run({&run_.arguments, &tile.box, buffers_.data(), &streams_});
  deliveries.clear();

  for (int buffer = 0; buffer < count; ++buffer) {
    const BufferPlan& plan = *stage_->buffers[buffer].plan;
    if (plan.planes == 0 && !plan.writes.empty()) export_whole(buffer);
  }
  for (const Edge& edge : result.signals.edges) {
    const int buffer = problem_.channels[edge.channel].plan->from_buffer;
    const Block& block = export_of(buffer, edge.cells);
    const View view = part_of(block.view, edge.cells, stage_->buffers[buffer].element_size);
    result.signals.deliveries.push_back({{block.memory, view}, edge.channel, tile.number});
    result.signals.ends.push_back(result.signals.deliveries.size());
  }
  for (const auto& [rank, remote] : remotes_) {
    const auto source = [&](const Parcel& parcel) { return export_of(parcel.buffer, parcel.cells).view; };
    result.messages.emplace_back(rank, pack(problem_, tile, remote.edges, remote.parcels, source, result.values_sent));
  }
  for (Slot& slot : std::span(slots_).first(count)) {
    slot.memory = {};
    slot.requests.clear();
    slot.exports.clear();
  }
}

}  // namespace cnc
