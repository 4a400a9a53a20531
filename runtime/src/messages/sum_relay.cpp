// A letter's words are -1, and the stage and number of its phase's first tile; the stage is -1 if the letter goes to
// the readers' own rank. Then for each reader: its stage, its number, and its counts of edges and deliveries. Then for
// each delivery: its channel, producer and height, its bounds, and its values padded to a word.
#include "messages/sum_relay.hpp"

#include "messages/waiting_sums.hpp"
#include "tiling/exchange.hpp"
#include "tiling/sum_order.hpp"

namespace cnc {
namespace {

constexpr int delivered = -1;

Index padded_words(const Box& cells, std::size_t element_size) {
  return ceil_div(static_cast<Index>(packed_bytes(StridedBox(cells), element_size)), sizeof(Index));
}

}  // namespace

SumRelay::SumRelay(const RunContext& run, Pool& pool) : run_(run), pool_(pool), served_(run.graph.stages()) {
  for (const Channel& channel : run.graph.problem().channels) {
    const int stage = channel.plan->from_stage;
    carried_.push_back(run.offload == nullptr && is_relayed(run.graph, channel, run.graph.tiling(stage).shares()));
    if (carried_.back()) served_[stage] = true;
  }
}

Tile SumRelay::tile_named(TileName name) const {
  return run_.graph.tile(name.first, run_.graph.tiling(name.first).index(name.second)).value();
}

Index SumRelay::count_tiles(TileName first_tile, int rank, Index most) const {
  const Tiling& tiling = run_.graph.tiling(first_tile.first);
  Point index = tiling.index(first_tile.second);
  Box phase = tiling.indices();
  for (int axis = 0; axis < tiling.space().sequential; ++axis) phase.lo[axis] = phase.hi[axis] = index[axis];
  Index count = 0;
  for (bool found = tiling.first(index, phase, rank); found; found = tiling.next(index, phase, rank)) {
    if (run_.graph.tile(first_tile.first, index) && ++count == most) break;
  }
  return count;
}

// Aligned groups of ranks meet at their first rank that has a tile. Under `block`, they hold neighbouring leaves.
SumRelay::Phase& SumRelay::phase_of(TileName first_tile) {
  const auto [entry, is_new] = phases_.try_emplace(first_tile);
  Phase& phase = entry->second;
  if (!is_new) return phase;
  ++open_phases_;
  phase.missing = count_tiles(first_tile, run_.rank, unbounded);
  const Index ranks = run_.graph.tiling(first_tile.first).ranks_used();
  for (Index size = 1; size < ranks; size *= relay_width) {
    const Index start = run_.rank - run_.rank % (size * relay_width);
    for (Index group = start; group < start + size * relay_width; group += size) {
      if (group <= run_.rank && run_.rank < group + size) continue;
      const auto end = static_cast<int>(std::min(group + size, ranks));
      auto holder = static_cast<int>(group);
      while (holder < end && count_tiles(first_tile, holder, 1) == 0) ++holder;
      if (holder >= end) continue;
      if (holder < run_.rank) {
        phase.parent = holder;
        return phase;
      }
      ++phase.missing;
    }
  }
  return phase;
}

std::vector<SumRelay::Mail> SumRelay::add(const Tile& tile, Signals& signals) {
  const Tiling& tiling = run_.graph.tiling(tile.stage);
  const TileName first_tile{tile.stage, tiling.number(phase_start(tiling, tile.index))};
  Bundles& bundles = phase_of(first_tile).bundles;
  std::size_t kept = 0;
  for (std::size_t next = 0; next < signals.edges.size(); ++next) {  // A tile's own edges have one delivery each.
    const Edge& edge = signals.edges[next];
    if (!carried_[edge.channel]) {
      signals.edges[kept] = edge;
      std::swap(signals.deliveries[kept++], signals.deliveries[next]);
      continue;
    }
    Bundle& bundle = bundles[{edge.tile.stage, edge.tile.number}];
    ++bundle.edges;
    bundle.deliveries.push_back(std::move(signals.deliveries[next]));
    if (!is_worth_compacting(bundle.deliveries.size(), bundle.compacted)) continue;
    compact_sums(run_, bundle.deliveries, pool_);
    bundle.compacted = bundle.deliveries.size();
  }
  signals.edges.resize(kept);
  signals.deliveries.resize(kept);
  signals.ends.resize(kept);
  return count_down(first_tile, signals);
}

std::vector<SumRelay::Mail> SumRelay::receive(const Letter& letter, Signals& signals) {
  const TileName first_tile{static_cast<int>(letter.words[1]), letter.words[2]};
  const auto words = std::span(letter.words).subspan(3);
  if (first_tile.first == delivered) {
    Bundles bundles;
    read(words, bundles);
    hand_over(std::move(bundles), signals);
    return {};
  }
  read(words, phase_of(first_tile).bundles);
  return count_down(first_tile, signals);
}

std::vector<SumRelay::Mail> SumRelay::count_down(TileName first_tile, Signals& signals) {
  if (--phases_.at(first_tile).missing > 0) return {};
  Phase phase = std::move(phases_.extract(first_tile).mapped());
  for (auto& [reader, bundle] : phase.bundles) compact_sums(run_, bundle.deliveries, pool_);
  std::vector<Mail> mail;
  if (phase.parent >= 0) {
    mail.push_back({phase.parent, write(first_tile, phase.bundles)});
  } else {
    std::map<int, Bundles> by_rank;
    for (auto& [reader, bundle] : phase.bundles)
      by_rank[run_.graph.owner(tile_named(reader))][reader] = std::move(bundle);
    for (auto& [rank, bundles] : by_rank) {
      if (rank != run_.rank) mail.push_back({rank, write({delivered, 0}, bundles)});
    }
    hand_over(std::move(by_rank[run_.rank]), signals);
  }
  --open_phases_;
  return mail;
}

void SumRelay::hand_over(Bundles bundles, Signals& signals) const {
  for (auto& [reader, bundle] : bundles) {
    signals.edges.push_back({.tile = tile_named(reader), .count = bundle.edges});
    std::ranges::move(bundle.deliveries, std::back_inserter(signals.deliveries));
    signals.ends.push_back(signals.deliveries.size());
  }
}

Letter SumRelay::write(TileName first_tile, const Bundles& bundles) const {
  Letter letter{{-1, first_tile.first, first_tile.second}};
  std::vector<Index>& words = letter.words;
  for (const auto& [reader, bundle] : bundles) {
    words.insert(words.end(), {reader.first, reader.second, bundle.edges, std::ssize(bundle.deliveries)});
    for (const Delivery& delivery : bundle.deliveries) {
      const View& view = delivery.block.view;
      const std::size_t size = sender_of(run_.graph.problem(), delivery.channel).element_size;
      words.insert(words.end(), {delivery.channel, delivery.producer, delivery.height});
      for (int axis = 0; axis < view.box.rank; ++axis)
        words.insert(words.end(), {view.box.lo[axis], view.box.hi[axis]});
      const std::size_t start = words.size();
      words.resize(start + padded_words(view.box, size));
      pack_cells(reinterpret_cast<std::byte*>(&words[start]), view, StridedBox(view.box), size);
      letter.values += static_cast<Index>(volume(view.box));
    }
  }
  return letter;
}

void SumRelay::read(std::span<const Index> words, Bundles& bundles) const {
  auto next = words.begin();
  while (next != words.end()) {
    Bundle& bundle = bundles[{static_cast<int>(next[0]), next[1]}];
    bundle.edges += next[2];
    const Index deliveries = next[3];
    next += 4;
    for (Index count = 0; count < deliveries; ++count) {
      Delivery& delivery =
          bundle.deliveries.emplace_back(Delivery{{}, static_cast<int>(next[0]), next[1], static_cast<int>(next[2])});
      next += 3;
      const BufferSpace& buffer = sender_of(run_.graph.problem(), delivery.channel);
      Box cells = everything(buffer.rank);
      for (int axis = 0; axis < cells.rank; ++axis) {
        cells.lo[axis] = *next++;
        cells.hi[axis] = *next++;
      }
      delivery.block = allocate_super_item(pool_, cells, buffer.element_size);
      std::copy_n(reinterpret_cast<const std::byte*>(&*next), packed_bytes(StridedBox(cells), buffer.element_size),
                  delivery.block.view.data);
      next += padded_words(cells, buffer.element_size);
    }
  }
}

}  // namespace cnc
