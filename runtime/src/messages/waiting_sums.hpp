// Adds up the partial values of a tile that still waits, so that they take little memory however many tiles send some.
#pragma once

#include <vector>

#include "messages/routing.hpp"
#include "storage/run_context.hpp"

namespace cnc {

// The buffer whose values the channel carries.
const BufferSpace& sender_of(const Problem& problem, int channel);

// Whether the stage's tiles receive partial values that can be added before the tile runs.
bool can_compact_sums(const RunContext& run, int stage);

// `compacted` were left the last time. Waiting until the list has doubled keeps the cost of each delivery constant.
inline bool is_worth_compacting(std::size_t deliveries, std::size_t compacted) {
  return deliveries >= 2 * compacted + 16;
}

// Replaces deliveries to one tile by fewer, from which add_arriving_sums gets the same bits. The list must have all or
// none of the deliveries of an edge.
void compact_sums(const RunContext& run, std::vector<Delivery>& deliveries, Pool& pool);

}  // namespace cnc
