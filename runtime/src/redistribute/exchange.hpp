// The two ways to move one phase's messages. Both are collective, and buffer a few chunks whatever the array's size.
#pragma once

#include "mpi/communicator.hpp"
#include "redistribute/messages.hpp"

namespace cnc::redistribution {

// No barrier separates the rounds: a rank waits only for its two partners.
void exchange_in_rounds(const Messages& messages, const LocalArrays& arrays, Index chunk_bytes,
                        const Communicator& world);

// Each of the `passes` all-to-alls carries an equal part of every message.
void exchange_collectively(const Messages& messages, const LocalArrays& arrays, Index passes,
                           const Communicator& world);

}  // namespace cnc::redistribution
