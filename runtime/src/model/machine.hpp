// What tile sizes and placements are chosen for.
#pragma once

#include "model/machine_costs.hpp"

namespace cnc {

struct Machine {
  int threads = 1;  // On each rank.
  int ranks = 1;
  double first_cache = 32 << 10;  // Bytes, of one core.
  double second_cache = 1 << 20;
  double last_cache_share = 4 << 20;  // What one thread may count on, of the cache that the cores share.
  double least_stage_seconds = 0;     // What the bodies of a stage are taken to cost at least, since they may be heavy.
  MachineCosts costs;  // Tile sizes never depend on these, since the bits of some results depend on tile sizes.

  static Machine measured(int threads);
};

inline double all_threads(const Machine& machine) { return static_cast<double>(machine.threads) * machine.ranks; }

}  // namespace cnc
