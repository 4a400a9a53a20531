// Adds up the partial values of a small reduction on their way, so that no rank hears from every tile.
//
// Each rank holds back what its tiles of one phase give, until they have all run. The ranks that have tiles in the
// phase form a tree, and each passes one letter up. Only whole subtrees of tiling/sum_order.hpp are added, so the bits
// are those of one rank. Holding back cannot cause a deadlock, since every reader comes after the whole phase.
#pragma once

#include <atomic>
#include <map>

#include "messages/routing.hpp"
#include "storage/run_context.hpp"

namespace cnc {

// One thread at a time may use it, except for its const functions.
class SumRelay {
 public:
  struct Mail {
    int rank = 0;
    Letter letter;
  };

  SumRelay(const RunContext& run, Pool& pool);

  [[nodiscard]] const std::vector<bool>& channels() const { return carried_; }  // Those that it carries.
  [[nodiscard]] bool serves(int stage) const { return served_[stage]; }
  [[nodiscard]] bool holds_values() const { return open_phases_.load() > 0; }
  [[nodiscard]] static bool wrote(const Letter& letter) { return letter.words.front() < 0; }

  // For each tile of a stage that it serves. It takes the signals of the channels that it carries, whichever rank their
  // readers are on. Both functions append the signals that have reached this rank's tiles, and return what to send.
  std::vector<Mail> add(const Tile& tile, Signals& signals);
  std::vector<Mail> receive(const Letter& letter, Signals& signals);

 private:
  using TileName = std::pair<int, Index>;  // Its stage and its number.

  // What one reader is given.
  struct Bundle {
    Index edges = 0;
    std::vector<Delivery> deliveries;
    std::size_t compacted = 0;
  };
  using Bundles = std::map<TileName, Bundle>;

  struct Phase {
    Index missing = 0;  // Tiles of this rank, and letters from those below it.
    int parent = -1;
    Bundles bundles;
  };

  Phase& phase_of(TileName first_tile);
  [[nodiscard]] Index count_tiles(TileName first_tile, int rank, Index most) const;
  [[nodiscard]] Tile tile_named(TileName name) const;
  std::vector<Mail> count_down(TileName first_tile, Signals& signals);
  void hand_over(Bundles bundles, Signals& signals) const;
  [[nodiscard]] Letter write(TileName first_tile, const Bundles& bundles) const;
  void read(std::span<const Index> words, Bundles& bundles) const;

  const RunContext& run_;
  Pool& pool_;
  std::vector<bool> carried_;
  std::vector<bool> served_;
  std::map<TileName, Phase> phases_;
  std::atomic<Index> open_phases_ = 0;
};

}  // namespace cnc
