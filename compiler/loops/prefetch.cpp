// Finds the cells that each descending row is the first to touch.
#include <algorithm>
#include <map>
#include <ranges>

#include "ir/expressions.hpp"
#include "loops/rewrites.hpp"

namespace cncc::loops {
namespace {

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

void look_ahead(Kernel& kernel, VectorRow& row, const std::vector<Outer>& outers) {
  const Call* const call = only_call(row.body);
  if (call == nullptr || outers.empty() || outers.back().step > 0 || !row.aligned || !row.totals.empty()) return;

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
  const Expr next = ir::add(ir::variable(outers.back().variable), Expr::constant(outers.back().step));
  for (auto& [stream, leader] : leaders) {
    for (Expr& index : row.ahead.emplace_back(std::move(leader.second)).indices)
      index = ir::add(substituted(index, outers.back().variable, next), Expr::constant(0));
    kernel.prefetches = true;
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
