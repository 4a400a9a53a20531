#include "tiling/local_graph.hpp"

namespace cnc {
namespace {

constexpr double fewest_tiles = 64;  // With fewer, hardly two lie alike.
constexpr std::size_t most_patterns = 1024;

// Within these, a border's arithmetic cannot overflow.
constexpr Index largest_extent = Index{1} << 40;
constexpr Index largest_factor = Index{1} << 16;

// In a key: the constraint holds in all of the tile's reach, or the piece holds nowhere in it.
constexpr Index everywhere = unbounded;
constexpr Index nowhere = -unbounded;

// The inequalities of a piece, its bounds among them.
std::vector<Constraint> inequalities_of(const Relation& piece) {
  std::vector<Constraint> all;
  const Box& bounds = piece.bounds().cells;
  for (int axis = 0; axis < bounds.rank; ++axis) {
    all.push_back({{{axis, 1}}, -bounds.lo[axis]});
    all.push_back({{{axis, -1}}, bounds.hi[axis]});
  }
  for (const Constraint& constraint : piece.constraints()) {
    all.push_back(constraint);
    if (constraint.equality) all.push_back(combine(-1, constraint, 0, {}));
  }
  return all;
}

}  // namespace

LocalGraph::LocalGraph(const TileGraph& graph) : graph_(graph) {
  for (int stage = 0; stage < graph.stages(); ++stage) stages_.push_back(describe(stage));
}

Index LocalGraph::Border::value(const Point& index, int rank) const {
  Index sum = constant;
  for (int axis = 0; axis < rank; ++axis) sum += factor[axis] * index[axis];
  return sum;
}

LocalGraph::Stage LocalGraph::describe(int stage) const {
  const Tiling& tiling = graph_.tiling(stage);
  const StageSpace& space = tiling.space();
  const int rank = tiling.indices().rank;
  const Box first = tiling.points_of(Point{});
  const Box allowed = uniform_box(first.rank, -largest_extent, largest_extent);
  if (volume(tiling.indices()) < fewest_tiles || !contains(allowed, first) || !contains(allowed, space.bounds))
    return {};

  Stage described;
  Box reach = first;  // With the tiles that its shifts may touch.
  for (const bool outgoing : {false, true}) {
    for (const int index : outgoing ? space.outgoing : space.incoming) {
      const Channel& channel = graph_.problem().channels[index];
      for (const Relation& flow : std::span(channel.flows).first(channel.general)) {
        described.irregular.push_back(outgoing ? flow.bounds().writer : flow.bounds().reader);
      }
      for (const std::vector<Index>& shift : channel.shifts) {
        for (int axis = 0; axis < rank; ++axis) {
          const Index margin = ceil_div(std::abs(shift[axis]), extent(first, axis)) * extent(first, axis);
          reach.lo[axis] = std::min(reach.lo[axis], first.lo[axis] - margin);
          reach.hi[axis] = std::max(reach.hi[axis], first.hi[axis] + margin);
        }
      }
    }
  }
  if (!contains(allowed, reach)) return {};

  for (const Relation& piece : space.pieces) {
    std::vector<Border>& borders = described.pieces.emplace_back();
    for (const Constraint& constraint : inequalities_of(piece)) {
      Border& border = borders.emplace_back(Border{.constant = constraint.constant});
      for (const auto& [axis, factor] : constraint.terms) {
        if (axis >= first.rank || std::abs(factor) > largest_factor)
          return {};  // A stride does not move with the tile.
        border.factor[axis] = factor * extent(first, axis);
        border.lowest += factor * (factor > 0 ? reach.lo : reach.hi)[axis];
        border.highest += factor * (factor > 0 ? reach.hi : reach.lo)[axis];
      }
    }
    described.key.resize(described.key.size() + borders.size());
  }
  if (described.pieces.size() == 1) described.inside = inside_of(described.pieces.front(), rank);
  return described;
}

std::optional<Box> LocalGraph::inside_of(const std::vector<Border>& borders, int rank) {
  Box inside = everything(rank);
  for (const Border& border : borders) {
    const auto is_used = [](Index factor) { return factor != 0; };
    if (std::ranges::count_if(border.factor, is_used) != 1) return std::nullopt;
    const auto axis = std::ranges::find_if(border.factor, is_used) - border.factor.begin();
    const Index factor = border.factor[axis];
    const Index room = border.constant + border.lowest;
    if (axis >= rank) return std::nullopt;
    if (factor > 0) inside.lo[axis] = std::max(inside.lo[axis], ceil_div(-room, factor));
    if (factor < 0) inside.hi[axis] = std::min(inside.hi[axis], floor_div(room, -factor));
  }
  return inside;
}

const LocalGraph::Pattern* LocalGraph::find(const Tile& tile) {
  Stage& stage = stages_[tile.stage];
  if (stage.pieces.empty() ||
      std::ranges::any_of(stage.irregular, [&](const Box& box) { return overlap(box, tile.box); })) {
    return nullptr;
  }
  if (!stage.inside) return find_by_borders(stage, tile);
  for (int axis = 0; axis < stage.inside->rank; ++axis) {
    if (tile.index[axis] < stage.inside->lo[axis] || tile.index[axis] > stage.inside->hi[axis])
      return find_by_borders(stage, tile);
  }
  if (stage.of_inside == nullptr) stage.of_inside = find_by_borders(stage, tile);
  return stage.of_inside;
}

const LocalGraph::Pattern* LocalGraph::find_by_borders(Stage& stage, const Tile& tile) {
  const int rank = graph_.tiling(tile.stage).indices().rank;
  auto next = stage.key.begin();
  for (const std::vector<Border>& borders : stage.pieces) {
    bool is_absent = false;
    for (const Border& border : borders) {
      const Index value = border.value(tile.index, rank);
      is_absent = is_absent || value + border.highest < 0;
      *next++ = value + border.lowest >= 0 ? everywhere : value + border.lowest;
    }
    if (is_absent) std::fill(next - std::ssize(borders), next, nowhere);
  }
  if (stage.last != nullptr && std::ranges::equal(stage.last->first, stage.key, std::equal_to()))
    return &stage.last->second;

  auto entry = stage.patterns.find(stage.key);
  if (entry == stage.patterns.end()) {
    if (stage.patterns.size() == most_patterns) return nullptr;
    entry = stage.patterns.emplace(stage.key, Pattern{patterns_++, tile, graph_.count_predecessors(tile), {}}).first;
    graph_.successors(tile, entry->second.successors);
  }
  stage.last = &*entry;
  return &entry->second;
}

int LocalGraph::pattern(const Tile& tile) {
  const Pattern* pattern = find(tile);
  return pattern != nullptr ? pattern->number : -1;
}

void LocalGraph::successors(const Tile& tile, std::vector<Edge>& edges) {
  const Pattern* pattern = find(tile);
  if (pattern == nullptr) {
    graph_.successors(tile, edges);
    return;
  }
  edges = pattern->successors;
  const Tile& example = pattern->example;
  for (int axis = graph_.tiling(tile.stage).indices().rank - 1; axis >= 0; --axis) {
    const Index tiles = tile.index[axis] - example.index[axis];
    const Index points = tile.box.lo[axis] - example.box.lo[axis];
    for (Edge& edge : edges) {
      edge.tile.index[axis] += tiles;
      for (Box* box : {&edge.tile.box, &edge.cells}) {
        box->lo[axis] += points;
        box->hi[axis] += points;
      }
    }
  }
  for (Edge& edge : edges) edge.tile.number += tile.number - example.number;
}

Index LocalGraph::count_predecessors(const Tile& tile) {
  const Pattern* pattern = find(tile);
  return pattern != nullptr ? pattern->predecessors : graph_.count_predecessors(tile);
}

bool LocalGraph::is_source(const Tile& tile) {
  const Pattern* pattern = find(tile);
  return pattern != nullptr ? pattern->predecessors == 0 : graph_.is_source(tile);
}

Index LocalGraph::waiting_run(const Tile& tile) {
  const Pattern* pattern = find(tile);
  if (pattern == nullptr || pattern->predecessors == 0) return 0;
  const int rank = graph_.tiling(tile.stage).indices().rank;
  Index run = unbounded;
  for (const std::vector<Border>& borders : stages_[tile.stage].pieces) {
    Index absent = 0;         // For how long the piece stays out of reach,
    Index alike = unbounded;  // or else lies as it does.
    for (const Border& border : borders) {
      const Index value = border.value(tile.index, rank);
      const Index factor = border.factor[rank - 1];
      if (value + border.highest < 0)
        absent = std::max(absent, factor > 0 ? (-1 - value - border.highest) / factor : unbounded);
      if (value + border.lowest < 0 && factor != 0) alike = 0;
      if (value + border.lowest >= 0 && factor < 0) alike = std::min(alike, (value + border.lowest) / -factor);
    }
    run = std::min(run, std::max(absent, alike));
  }
  return run;
}

}  // namespace cnc
