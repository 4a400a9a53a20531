// Moving elements between where the caller keeps them and the ranks whose tiles read or store them.
#pragma once

#include "call/caller_array.hpp"
#include "mpi/communicator.hpp"

namespace cnc {

// Both are collective; `world` is null on one rank. `dense` is a row-major array of the whole shape, of which this
// rank uses `part`. It may be the caller's array itself, where that is whole.
void fetch_part(const CallerArray& source, std::span<const ElementRun> part, std::byte* dense,
                const Communicator* world);
void deliver_part(const std::byte* dense, std::span<const ElementRun> part, const CallerArray& target,
                  const Communicator* world);

}  // namespace cnc
