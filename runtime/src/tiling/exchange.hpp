// The ways in which a channel's values cross between ranks.
#pragma once

#include "cnc/types.hpp"

namespace cnc {

enum class ExchangeKind {
  none,
  neighbour,       // Borders: each goes straight to its rank, as soon as it is made.
  reorganisation,  // Whole tiles change rank: they go in batches.
  broadcast,       // Many tiles read the same cells: they go along a tree.
  reduction        // Partial values: each goes straight to the rank that combines them.
};

constexpr Index batch_bytes = 256 << 10;  // A batch leaves when it has this many.
constexpr int tree_width = 3;             // The most ranks that one rank sends the same letter to.

}  // namespace cnc
