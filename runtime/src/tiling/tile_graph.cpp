#include "tiling/tile_graph.hpp"

namespace cnc {
namespace {

// Up to this many candidates are listed from their box, without asking the domain first.
constexpr double few_tiles = 32;

void add_candidates(const Tiling& tiling, Box points, std::vector<Index>& numbers) {
  if (!intersect(points, tiling.space().bounds)) return;
  const Box indices = tiling.indices_of(points);
  Point index = indices.lo;
  if (volume(indices) <= few_tiles) {
    do {
      numbers.push_back(tiling.number(index));
    } while (advance(index, indices));
    return;
  }
  for (bool found = tiling.first(index, indices); found; found = tiling.next(index, indices)) {
    numbers.push_back(tiling.number(index));
  }
}

// The tiles within `others` that may be the other end of a flow. They may be a thin diagonal of their box, so a large
// box is halved. Each half is whole tiles and is narrowed afresh, so no tile is lost that `carried` would accept.
void add_other_ends(const Tiling& tiling, const Relation& flow, const Box& own, const Box& others, bool outgoing,
                    std::vector<Index>& numbers) {
  constexpr double fewest_halved = 8;
  Ends ends{flow.bounds().cells, outgoing ? own : others, outgoing ? others : own};
  if (!flow.narrow(ends.cells, ends.writer, ends.reader)) return;
  Box& points = outgoing ? ends.reader : ends.writer;
  if (!intersect(points, tiling.space().bounds)) return;
  Box lower = tiling.indices_of(points);
  if (volume(lower) <= fewest_halved) {
    add_candidates(tiling, points, numbers);
    return;
  }
  int axis = 0;
  while (extent(lower, axis) == 1) ++axis;
  Box upper = lower;
  upper.lo[axis] += extent(lower, axis) / 2;
  lower.hi[axis] = upper.lo[axis] - 1;
  for (const Box& half : {lower, upper}) add_other_ends(tiling, flow, own, tiling.points_of(half), outgoing, numbers);
}

}  // namespace

std::optional<Tile> TileGraph::tile(int stage, const Point& index) const {
  const Tiling& tiling = tilings_[stage];
  std::optional<Tile> tile = Tile{stage, tiling.number(index), index, tiling.points_of(index)};
  if (!tiling.space().clip(tile->box)) tile.reset();
  return tile;
}

Hull TileGraph::carried(const Channel& channel, const Box& writer, const Box& reader) {
  Hull hull;
  for (const std::vector<Index>& shift : channel.shifts) {
    bool meets = true;
    for (int axis = 0; meets && axis < reader.rank; ++axis) {
      meets = reader.lo[axis] - shift[axis] <= writer.hi[axis] && writer.lo[axis] <= reader.hi[axis] - shift[axis];
    }
    if (!meets) continue;
    if (Box cells = shifted(reader, shift, -1); intersect(cells, writer)) hull.add(cells);
  }
  for (const Relation& flow : std::span(channel.flows).first(channel.general)) {
    if (!overlap(writer, flow.bounds().writer) || !overlap(reader, flow.bounds().reader)) continue;
    Ends ends{flow.bounds().cells, writer, reader};
    if (flow.narrow(ends.cells, ends.writer, ends.reader)) hull.add(ends.cells);
  }
  return hull;
}

bool TileGraph::before(const Tile& a, const Tile& b, bool later_stage_first) const {
  if (a.stage == b.stage) return a.number < b.number;
  const std::vector<int>& a_path = problem_.plan.stages[a.stage].path;
  const std::vector<int>& b_path = problem_.plan.stages[b.stage].path;
  for (std::size_t level = 0;; ++level) {
    if (a_path[level] != b_path[level]) return (a_path[level] < b_path[level]) != later_stage_first;
    if (a.index[level] != b.index[level]) return a.index[level] < b.index[level];
  }
}

template <class Visit>
void TileGraph::for_each_edge(const Tile& tile, bool outgoing, const Visit& visit) const {
  thread_local std::vector<Index> numbers;
  const StageSpace& space = problem_.stages[tile.stage];
  for (const int index : outgoing ? space.outgoing : space.incoming) {
    const Channel& channel = problem_.channels[index];
    const int stage = outgoing ? channel.plan->to_stage : channel.plan->from_stage;
    const Tiling& tiling = tilings_[stage];

    numbers.clear();
    for (const std::vector<Index>& shift : channel.shifts) {
      add_candidates(tiling, shifted(tile.box, shift, outgoing ? 1 : -1), numbers);
    }
    for (const Relation& flow : std::span(channel.flows).first(channel.general)) {
      if (!overlap(tile.box, outgoing ? flow.bounds().writer : flow.bounds().reader)) continue;
      add_other_ends(tiling, flow, tile.box, outgoing ? flow.bounds().reader : flow.bounds().writer, outgoing, numbers);
    }
    std::ranges::sort(numbers);
    numbers.erase(std::unique(numbers.begin(), numbers.end()), numbers.end());

    for (const Index number : numbers) {
      if (stage == tile.stage && (outgoing ? number <= tile.number : number >= tile.number)) continue;
      const std::optional<Tile> other = this->tile(stage, tiling.index(number));
      if (!other) continue;
      const Tile& writer = outgoing ? tile : *other;
      const Tile& reader = outgoing ? *other : tile;
      if (!before(writer, reader)) continue;
      const Hull cells = carried(channel, writer.box, reader.box);
      if (cells.any && !visit(*other, index, cells.box)) return;
    }
  }
}

void TileGraph::successors(const Tile& tile, std::vector<Edge>& edges) const {
  edges.clear();
  for_each_edge(tile, /*outgoing=*/true, [&](const Tile& other, int channel, const Box& cells) {
    edges.push_back({other, channel, cells});
    return true;
  });
}

void TileGraph::predecessors(const Tile& tile, std::vector<Edge>& edges) const {
  edges.clear();
  for_each_edge(tile, /*outgoing=*/false, [&](const Tile& other, int channel, const Box& cells) {
    edges.push_back({other, channel, cells});
    return true;
  });
}

Index TileGraph::count_predecessors(const Tile& tile) const {
  Index count = 0;
  for_each_edge(tile, /*outgoing=*/false, [&](const Tile&, int, const Box&) { return ++count > 0; });
  return count;
}

bool TileGraph::is_source(const Tile& tile) const {
  bool source = true;
  for_each_edge(tile, /*outgoing=*/false, [&](const Tile&, int, const Box&) { return source = false; });
  return source;
}

}  // namespace cnc
