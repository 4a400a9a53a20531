// The ways in which a channel's values cross between ranks.
#pragma once

#include "tiling/tile_graph.hpp"

namespace cnc {

enum class ExchangeKind {
  none,
  neighbour,       // Borders: each goes straight to its rank, as soon as it is made.
  reorganisation,  // Whole tiles change rank: they go in batches.
  broadcast,       // Many tiles read the same cells: they go along a tree.
  reduction        // Partial values: they go to the rank that combines them, and few are added on the way.
};

constexpr Index batch_bytes = 256 << 10;  // A batch leaves when it has this many.
constexpr int tree_width = 3;             // The most ranks that one rank sends the same letter to.
constexpr int relay_width = 4;            // So many ranks meet at each level of the tree of a relayed sum.

// Whether the channel's partial values are added up on their way, if its writers have these shares. That holds where
// all tiles of a phase give to the same few cells. See messages/sum_relay.hpp.
bool is_relayed(const TileGraph& graph, const Channel& channel, const Shares& shares);

}  // namespace cnc
