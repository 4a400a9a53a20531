// cnc::redistribute, for a given machine.
#pragma once

#include "model/machine_costs.hpp"
#include "mpi/communicator.hpp"
#include "redistribute/layout.hpp"

namespace cnc::redistribution {

// Collective. Checks its arguments.
RedistributeReport run(const Job& job, const void* source, void* target, const Communicator& world,
                       const RedistributeOptions& options, const MachineCosts& costs);

}  // namespace cnc::redistribution
