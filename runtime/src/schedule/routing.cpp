// A message is its tile's stage and number, then for each parcel: a count of runs, each run's position and length
// in the parcel's row-major order, and their values, padded to a whole word.
#include "schedule/routing.hpp"

#include <cstring>

namespace cnc {
namespace {

int source_buffer(const Problem& problem, const Edge& edge) { return problem.channels[edge.channel].plan->from_buffer; }

View dense_view(std::byte* data, const Box& cells) {
  View view{data, cells, {}};
  Index count = 1;
  for (int axis = cells.rank - 1; axis >= 0; --axis) {
    view.stride[axis] = count;
    count *= extent(cells, axis);
  }
  return view;
}

// One byte for each cell of the parcel: 1 if it is read.
std::vector<std::byte> wanted_cells(const Problem& problem, const Tile& tile, const std::vector<Edge>& edges,
                                    const Parcel& parcel) {
  std::vector<std::byte> marks(static_cast<std::size_t>(volume(parcel.cells)));
  const View view = dense_view(marks.data(), parcel.cells);
  const int last = parcel.cells.rank - 1;
  const auto mark = [&](Box cells) {
    const Index count = last < 0 ? 1 : extent(cells, last);
    if (last >= 0) cells.hi[last] = cells.lo[last];
    Point cell = cells.lo;
    do {
      std::fill_n(address(view, cell, 1), count, std::byte{1});
    } while (advance(cell, cells));
  };
  for (const Edge& edge : edges) {
    Box cells = edge.cells;
    if (source_buffer(problem, edge) != parcel.buffer || !intersect(cells, parcel.cells)) continue;
    for (const Relation& flow : problem.channels[edge.channel].flows) flow.scan(cells, tile.box, edge.tile.box, mark);
  }
  return marks;
}

// Appends the runs of ones, and returns how many ones there are.
Index append_runs(const std::vector<std::byte>& marks, Message& message) {
  const auto find = [&](Index from, int value) {
    const void* found = std::memchr(marks.data() + from, value, marks.size() - from);
    return found == nullptr ? std::ssize(marks) : static_cast<const std::byte*>(found) - marks.data();
  };
  const std::size_t counter = message.size();
  message.push_back(0);
  Index ones = 0;
  for (Index first = find(0, 1); first < std::ssize(marks); ++message[counter]) {
    const Index end = find(first, 0);
    message.insert(message.end(), {first, end - first});
    ones += end - first;
    first = find(end, 1);
  }
  return ones;
}

Index words_for(Index bytes) { return ceil_div(bytes, sizeof(Index)); }

}  // namespace

std::vector<Parcel> parcels_for(const Problem& problem, int stage, const std::vector<Edge>& edges) {
  std::vector<Parcel> parcels;
  std::vector<Box> boxes;
  for (int buffer = 0; buffer < std::ssize(problem.stages[stage].buffers); ++buffer) {
    boxes.clear();
    for (const Edge& edge : edges) {
      if (source_buffer(problem, edge) == buffer) boxes.push_back(edge.cells);
    }
    make_disjoint(boxes);
    for (const Box& cells : boxes) parcels.push_back({buffer, cells});
  }
  return parcels;
}

Message pack(const Problem& problem, const Tile& tile, const std::vector<Edge>& edges,
             const std::vector<Parcel>& parcels, const std::function<View(const Parcel&)>& source, Index& values) {
  Message message{tile.stage, tile.number};
  for (const Parcel& parcel : parcels) {
    const std::size_t size = problem.stages[tile.stage].buffers[parcel.buffer].element_size;
    const std::size_t runs = message.size() + 1;
    const std::vector<std::byte> marks = wanted_cells(problem, tile, edges, parcel);
    const Index count = append_runs(marks, message);
    if (count == 0) continue;
    values += count;

    // The whole parcel is copied in, and then closed up.
    const std::size_t start = message.size();
    message.resize(start + words_for(static_cast<Index>(marks.size() * size)));
    auto* const bytes = reinterpret_cast<std::byte*>(message.data() + start);
    copy_cells(dense_view(bytes, parcel.cells), source(parcel), parcel.cells, size);
    std::size_t used = 0;
    for (std::size_t run = runs; run < start; run += 2) {
      if (used != message[run] * size) std::memmove(bytes + used, bytes + message[run] * size, message[run + 1] * size);
      used += message[run + 1] * size;
    }
    message.resize(start + words_for(static_cast<Index>(used)));
  }
  return message;
}

void unpack(const TileGraph& graph, const Program& program, int rank, const Message& message, Pool& pool,
            Signals& signals) {
  const Problem& problem = graph.problem();
  const auto stage = static_cast<int>(message[0]);
  const Tile tile = graph.tile(stage, graph.tiling(stage).index(message[1])).value();
  signals.clear();
  graph.successors(tile, signals.edges);
  std::erase_if(signals.edges, [&](const Edge& edge) { return graph.owner(edge.tile) != rank; });

  const std::vector<Parcel> parcels = parcels_for(problem, stage, signals.edges);
  std::vector<Block> blocks;
  const Index* next = message.data() + 2;
  for (const Parcel& parcel : parcels) {
    const BufferSpace& buffer = problem.stages[stage].buffers[parcel.buffer];
    const auto size = static_cast<Index>(buffer.element_size);
    const std::span runs(next + 1, 2 * *next);
    next = runs.data() + runs.size();
    Block& block = blocks.emplace_back();
    if (runs.empty()) continue;

    block = allocate_block(pool, parcel.cells, buffer.element_size);
    if (const int reducer = problem.plan.items[buffer.plan->item].reducer; reducer >= 0) {
      program.reducers[reducer].reset(block.view.data, static_cast<Index>(volume(parcel.cells)));
    }
    Index used = 0;
    for (std::size_t run = 0; run < runs.size(); run += 2) {
      std::memcpy(block.view.data + runs[run] * size, reinterpret_cast<const std::byte*>(next) + used,
                  runs[run + 1] * size);
      used += runs[run + 1] * size;
    }
    next += words_for(used);
  }

  for (const Edge& edge : signals.edges) {
    for (std::size_t index = 0; index < parcels.size(); ++index) {
      Box cells = edge.cells;
      const int buffer = parcels[index].buffer;
      if (buffer != source_buffer(problem, edge) || blocks[index].view.data == nullptr) continue;
      if (!intersect(cells, parcels[index].cells)) continue;
      const View view = part_of(blocks[index].view, cells, problem.stages[stage].buffers[buffer].element_size);
      signals.deliveries.push_back({{blocks[index].memory, view}, edge.channel, tile.number});
    }
    signals.ends.push_back(signals.deliveries.size());
  }
}

}  // namespace cnc
