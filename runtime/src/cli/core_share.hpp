// How many threads a rank runs when the user does not say.
#pragma once

#include "mpi/communicator.hpp"

namespace cnc {

// Collective; `world` is null on one rank. Ranks that may use the same cores, or have the same CPU quota, divide
// them. Every rank gets the least share, because tile sizes follow from it and must agree.
int core_share(const Communicator* world);

// The same, were this machine to run that many unbound ranks.
int core_share(int ranks);

}  // namespace cnc
