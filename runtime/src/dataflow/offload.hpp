// A device that takes some of the tiles from the CPU.
#pragma once

#include <chrono>
#include <vector>

#include "cost/tile_sizes.hpp"
#include "model/statistics.hpp"

namespace cnc {

class Pool;
struct TilePorts;
struct TileResult;

class Offload {
 public:
  virtual ~Offload() = default;

  // Chooses its stages and their tile sizes, and says why in the plan's notes. All ranks choose alike. It may be
  // asked again for the same plan at other sizes, and then keeps to its first verdict on whether a stage pays.
  virtual FixedSizes choose(Problem& problem, const Tuning& tuning, const Machine& machine, const FixedSizes& kept) = 0;

  virtual void start(std::chrono::steady_clock::time_point start, Pool& pool, bool trace) = 0;

  // Returns false if the tile is the CPU's. Otherwise it empties the deliveries, fills the outboxes and counts the
  // steps, which may not have run yet. An export holds values only if the host needs them, and those come last.
  virtual bool run(const TilePorts& ports, TileResult& result) = 0;

  // Waits for all that it has begun. It lets go of the pool's memory even if it throws.
  virtual void finish() = 0;

  // What it has done since `start`.
  virtual void report(RankStatistics& statistics, std::vector<TraceEvent>& trace) = 0;
};

}  // namespace cnc
