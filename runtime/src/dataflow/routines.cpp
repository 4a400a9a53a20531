#include "dataflow/routines.hpp"

namespace cnc {
namespace {

constexpr std::size_t most_routines_per_pattern = 8;

bool suits_routines(const Problem& problem, const StageSpace& stage) {
  const auto is_folded = [&](int buffer) { return stage.buffers[buffer].plan->planes > 0; };
  const auto links_only_folded = [&](int index) {
    const Channel& channel = problem.channels[index];
    return channel.shifts.empty() || (is_folded(channel.plan->from_buffer) && is_folded(channel.plan->to_buffer));
  };
  return stage.plan->coarse.steps.empty() && std::ranges::all_of(stage.outgoing, links_only_folded);
}

}  // namespace

const Face* Faces::of(const Delivery& delivery, const Tile& reader) {
  const std::pair key(delivery.channel, reader.number - delivery.producer);
  const std::scoped_lock lock(mutex_);
  for (auto [known, end] = faces_.equal_range(key); known != end; ++known) {
    if (known->second.describes(delivery, reader)) return &known->second;
  }
  return &faces_.emplace(key, Face(delivery, reader))->second;
}

Point Successor::index_after(const Tile& tile) const {
  Point sum = tile.index;
  for (int axis = 0; axis < box.rank; ++axis) sum[axis] += index[axis];
  return sum;
}

void Successor::place_after(const Tile& tile, Tile& into) const {
  into.stage = tile.stage;
  into.number = tile.number + numbers;
  into.box.rank = box.rank;
  for (int axis = 0; axis < box.rank; ++axis) {
    into.index[axis] = tile.index[axis] + index[axis];
    into.box.lo[axis] = tile.box.lo[axis] + box.lo[axis];
    into.box.hi[axis] = tile.box.lo[axis] + box.hi[axis];
  }
}

Routines::Routines(const RunContext& run, Faces& faces, Pool& pool, FineTiles& fine)
    : run_(run), faces_(faces), pool_(pool), fine_(fine) {
  for (const StageSpace& space : run.graph.problem().stages) {
    Stage& stage = stages_.emplace_back(Stage{run.offload == nullptr && suits_routines(run.graph.problem(), space)});
    const auto avoid = [&](const std::vector<ArrayUse>& uses, Box Ends::* side) {
      for (const ArrayUse& use : uses) {
        for (const Relation& relation : use.relations) stage.near_arrays.push_back(relation.bounds().*side);
      }
    };
    for (const BufferSpace& buffer : space.buffers) {
      if (buffer.plan->planes == 0) continue;
      avoid(buffer.inputs, &Ends::reader);
      avoid(buffer.outputs, &Ends::writer);
    }
    no_requests_.resize(std::max(no_requests_.size(), space.buffers.size()));
  }
}

bool Routines::may_have_routine(const Tile& tile) const {
  const Stage& stage = stages_[tile.stage];
  return stage.suits && std::ranges::none_of(stage.near_arrays, [&](const Box& box) { return overlap(tile.box, box); });
}

bool Routines::stays_on_rank(const Routine& routine, const Tile& tile) const {
  const Tiling& tiling = run_.graph.tiling(tile.stage);
  return tiling.ranks_used() == 1 || std::ranges::all_of(routine.successors, [&](const Successor& successor) {
           return tiling.owner(successor.index_after(tile)) == run_.rank;
         });
}

bool Routines::find_sources(const Routine& routine, const Task& task) {
  if (task.handovers.size() + task.deliveries.size() != routine.sources.size()) return false;
  sources_.clear();
  for (const Face* face : routine.sources) {
    if (const auto handover = std::ranges::find(task.handovers, face, &Handover::face);
        handover != task.handovers.end()) {
      sources_.push_back(handover->data);
      continue;
    }
    const auto delivery =
        std::ranges::find_if(task.deliveries, [&](const Delivery& each) { return face->describes(each, task.tile); });
    if (delivery == task.deliveries.end()) return false;
    sources_.push_back(delivery->block.view.data);
  }
  return true;
}

std::optional<Index> Routines::repeat(int pattern, Task& task, std::vector<Handoff>& handoffs) {
  const Tile& tile = task.tile;
  if (pattern < 0 || pattern >= std::ssize(by_pattern_) || !may_have_routine(tile)) return std::nullopt;
  for (const Routine& routine : by_pattern_[pattern]) {
    if (!find_sources(routine, task)) continue;
    if (!stays_on_rank(routine, tile)) break;
    exports_.clear();
    for (const Export& each : routine.exports) exports_.emplace_back(pool_.allocate(each.bytes)).label(*each.item);
    const StageSpace& stage = run_.graph.problem().stages[tile.stage];
    const Index steps =
        fine_.repeat({run_, tile, stage, task.deliveries, no_requests_}, routine.streams, sources_, exports_);
    task.handovers.clear();
    for (std::size_t block = 0; block < stage.buffers.size(); ++block) no_requests_[block].exports.clear();
    for (const Successor& successor : routine.successors) {
      Memory& memory = exports_[successor.block];
      Handoff& handoff = handoffs.emplace_back();
      handoff.successor = &successor;
      handoff.handover.data = memory.data() + successor.offset;
      handoff.handover.face = successor.face;
      handoff.handover.memory = successor.is_last_of_block ? std::move(memory) : memory.private_copy();
    }
    exports_.clear();
    return steps;
  }
  return std::nullopt;
}

bool Routines::begin_recording(int pattern, const TilePorts& ports) {
  if (pattern < 0 || !may_have_routine(ports.tile)) return false;
  if (pattern >= std::ssize(by_pattern_)) by_pattern_.resize(pattern + 1);
  if (by_pattern_[pattern].size() == most_routines_per_pattern) return false;
  const int buffers = static_cast<int>(ports.stage.buffers.size());
  for (int buffer = 0; buffer < buffers; ++buffer) {
    if (has_large_face(ports, buffer)) return false;
  }

  recorded_ = {.streams = std::vector<StreamRecord>(buffers)};
  std::vector<const Delivery*> visited;
  for (int buffer = 0; buffer < buffers; ++buffer) {
    if (ports.stage.buffers[buffer].plan->planes == 0) continue;
    recorded_.streams[buffer].first_source = visited.size();
    ports.for_each_source(buffer, [&](const View& from, const StridedBox&) {
      const auto gave_it = [&](const Delivery& each) { return &each.block.view == &from; };
      visited.push_back(&*std::ranges::find_if(ports.deliveries, gave_it));
      ++recorded_.streams[buffer].sources;
    });
  }
  const auto is_visited_once = [&](const Delivery& each) { return std::ranges::count(visited, &each) == 1; };
  if (!std::ranges::all_of(ports.deliveries, is_visited_once)) return false;
  for (const Delivery* delivery : visited) recorded_.sources.push_back(faces_.of(*delivery, ports.tile));
  return true;
}

void Routines::keep(int pattern, const TilePorts& ports, const Signals& signals) {
  const Problem& problem = run_.graph.problem();
  const Tile& tile = ports.tile;
  std::vector<const std::byte*> blocks;
  for (int buffer = 0; buffer < std::ssize(ports.stage.buffers); ++buffer) {
    const BufferSpace& space = ports.stage.buffers[buffer];
    if (space.plan->planes == 0) continue;
    StreamRecord& stream = recorded_.streams[buffer];
    stream.plan = fine_.stream_plan(buffer);
    stream.first_export = blocks.size();
    stream.exports = ports.outboxes[buffer].exports.size();
    for (const SuperItem& block : ports.outboxes[buffer].exports) {
      blocks.push_back(block.memory.data());
      recorded_.exports.push_back({volume(block.view.box) * static_cast<double>(space.element_size),
                                   &problem.plan.items[space.plan->item].name});
    }
  }
  for (std::size_t edge = 0; edge < signals.edges.size(); ++edge) {
    const Tile& reader = signals.edges[edge].tile;
    const Delivery& delivery = signals.deliveries[edge];
    const std::byte* const block = delivery.block.memory.data();
    Successor& successor = recorded_.successors.emplace_back(
        Successor{.numbers = reader.number - tile.number,
                  .box = reader.box,
                  .face = faces_.of(delivery, reader),
                  .block = static_cast<std::size_t>(std::ranges::find(blocks, block) - blocks.begin()),
                  .offset = delivery.block.view.data - block});
    for (Successor& earlier : recorded_.successors) {
      if (earlier.block == successor.block) earlier.is_last_of_block = &earlier == &successor;
    }
    for (int axis = 0; axis < tile.box.rank; ++axis) {
      successor.index[axis] = reader.index[axis] - tile.index[axis];
      successor.box.lo[axis] -= tile.box.lo[axis];
      successor.box.hi[axis] -= tile.box.lo[axis];
    }
  }
  by_pattern_[pattern].push_back(std::move(recorded_));
}

}  // namespace cnc
