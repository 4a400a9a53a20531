// Finds the cells that each row is the first to touch, where the processor would not foresee them.
#include <algorithm>
#include <map>
#include <ranges>

#include "ir/expressions.hpp"
#include "loops/rewrites.hpp"

namespace cncc::loops {
namespace {

constexpr std::size_t most_followed_rows = 12;  // At one time, by the processor's own prefetcher.

// Descending rows wait even for the shared cache. Ascending ones wait only for memory.
constexpr Index own_cache = 2 << 20;
constexpr Index shared_cache = 32 << 20;

// A loop around a row, and how far its variable moves from one run of the row to the next.
struct Outer {
  int variable = 0;
  Index step = 1;
};

// Places in the same stream pass over the same memory, and the one with the greatest lead gets there first.
struct Track {
  std::vector<Index> stream;
  std::vector<Index> lead;
};

Index factor_of(const ir::Linear& index, int variable) {
  const auto term = std::ranges::find(index.terms, ir::variable(variable), &std::pair<Expr, Index>::first);
  return term == index.terms.end() ? 0 : term->second;
}

// None if the next row finds the place in the same row of memory.
std::optional<Track> track_of(const Kernel& kernel, const Place& place, const std::vector<Outer>& outers) {
  const Buffer& buffer = kernel.buffer_of(place);
  Track track{.stream = {place.holder, buffer.folded ? place.back % buffer.planes : 0}};
  bool moves = false;
  for (int dimension = 0; dimension < buffer.rank; ++dimension) {
    if (dimension == buffer.unit_dimension) continue;
    const ir::Linear index = ir::linear(place.indices[dimension]);
    Index step = 0;
    for (const Outer& outer : outers) {
      if (const Index factor = factor_of(index, outer.variable); factor != 0) step = factor * outer.step;
    }
    moves = moves || factor_of(index, outers.back().variable) != 0;
    (step == 0 ? track.stream : track.lead).push_back(step < 0 ? -index.constant : index.constant);
  }
  return moves ? std::optional(track) : std::nullopt;
}

std::vector<Place> certain_places(const Call& call) {
  std::vector<Place> places;
  for (const Read& read : call.reads) {
    for (const Load& load : read.cells) {
      if (const Place* const place = certain_place(load)) places.push_back(*place);
    }
  }
  for (const Write& write : call.writes) {
    for (const Store& store : std::views::join(write.cells)) {
      if (store.condition == Expr::always() && !store.if_wanted) places.push_back(store.place);
    }
  }
  return places;
}

std::size_t count_rows(const Kernel& kernel, std::vector<Place> places) {
  std::vector<Place> rows;
  for (Place& place : places) {
    if (place.kind == Place::Kind::local || kernel.buffer_of(place).unit_dimension < 0) continue;
    place.indices[kernel.buffer_of(place).unit_dimension] = Expr::constant(0);
    const auto is_same = [&](const Place& row) {
      return row.holder == place.holder && row.back == place.back && row.indices == place.indices;
    };
    if (std::ranges::none_of(rows, is_same)) rows.push_back(place);
  }
  return rows.size();
}

void look_ahead(Kernel& kernel, VectorRow& row, const std::vector<Outer>& outers) {
  const Call* const call = only_call(row.body);
  if (call == nullptr || outers.empty() || !row.aligned || !row.totals.empty()) return;

  std::map<std::vector<Index>, std::pair<std::vector<Index>, Place>> leaders;
  for (const Place& place : certain_places(*call)) {
    if (place.kind == Place::Kind::local || kernel.buffer_of(place).gathers ||
        !runs_along_memory(kernel, place, row.range.variable)) {
      continue;
    }
    const std::optional<Track> track = track_of(kernel, place, outers);
    if (track && (!leaders.contains(track->stream) || leaders[track->stream].first < track->lead))
      leaders[track->stream] = {track->lead, place};
  }
  // Among many rows that are in the cache, the processor loses sight of the few that are not.
  const std::size_t rows = count_rows(kernel, certain_places(*call));
  if (outers.back().step > 0 && (rows <= most_followed_rows || 2 * leaders.size() > rows)) return;
  const Expr next = ir::add(ir::variable(outers.back().variable), Expr::constant(outers.back().step));
  for (auto& [stream, leader] : leaders) {
    for (Expr& index : row.ahead.emplace_back(std::move(leader.second)).indices)
      index = ir::add(substituted(index, outers.back().variable, next), Expr::constant(0));
    kernel.prefetch_beyond = outers.back().step < 0 ? own_cache : shared_cache;
  }
}

void visit_rows(Kernel& kernel, Nodes& nodes, const std::vector<Outer>& outers) {
  for (Node& node : nodes) {
    if (VectorRow* const row = node.as<VectorRow>()) look_ahead(kernel, *row, outers);
    std::vector<Outer> around = outers;
    if (const Loop* const loop = node.as<Loop>())
      around.push_back({loop->range.variable, loop->kind == Loop::Kind::descending ? -loop->stride : loop->stride});
    for (Nodes* inner : children(node)) visit_rows(kernel, *inner, around);
  }
}

}  // namespace

void prefetch_rows(Kernel& kernel) { visit_rows(kernel, kernel.body, {}); }

}  // namespace cncc::loops
