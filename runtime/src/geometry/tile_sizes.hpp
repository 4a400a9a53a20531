// Chooses each stage's tile sizes: from the options, from its `tile` line, or by predicted cost.
#pragma once

#include <string>
#include <vector>

#include "geometry/tile_cost.hpp"
#include "model/tuning.hpp"

namespace cnc {

struct TileSizes {
  std::vector<Index> sizes;  // One for each tiled axis.
  std::string reason;
};

// Throws UsageError for a `--tile` that fits no stage, and RunError for a `tile` line whose size is not positive.
std::vector<TileSizes> choose_tile_sizes(const Problem& problem, const Tuning& tuning, const Machine& machine);

// Throws UsageError, naming `option`, unless a stage has that step.
void require_step(const Plan& plan, const std::string& step, std::string_view option);

}  // namespace cnc
