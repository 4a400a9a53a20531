// Chooses the phases of a redistribution by their predicted time. Every rank comes to the same choice.
#pragma once

#include <vector>

#include "model/machine_costs.hpp"
#include "redistribute/layout.hpp"

namespace cnc::redistribution {

struct Phase {
  Job job;
  ExchangeMethod method = ExchangeMethod::rounds;
};

struct Strategy {
  std::vector<Phase> phases;
  double seconds = 0;
};

// `ranks` is the size of the communicator. No block of `job` is longer than its axis.
Strategy choose_strategy(const Job& job, int ranks, const RedistributeOptions& options, const MachineCosts& costs);

// How many all-to-alls move the array, each with about `chunk_bytes` from a rank at most.
Index collective_passes(const Job& job, const RedistributeOptions& options);

}  // namespace cnc::redistribution
