// Chooses each stage's tile sizes: from the options, from its `tile` line, or by predicted cost.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "cost/tile_cost.hpp"
#include "model/tuning.hpp"

namespace cnc {

// A choice on which bits depend is made as if the graph always ran here. A larger stage gets more threads.
Machine standard_machine(double points = 0);

struct TileSizes {
  std::vector<Index> sizes;  // One for each tiled axis.
  std::string reason;
};

// For some of the stages, by number: sizes that stand in for those chosen here.
using FixedSizes = std::map<int, TileSizes>;

// Whether `--tile` or a `tile` line gives the stage's sizes.
bool has_given_sizes(const StageSpace& stage, const Tuning& tuning);

// Throws UsageError for a `--tile` that fits no stage, and RunError for a `tile` line whose size is not positive.
std::vector<TileSizes> choose_tile_sizes(const Problem& problem, const Tuning& tuning, const Machine& machine,
                                         const FixedSizes& fixed = {});

// Throws UsageError, naming `option`, unless a stage has that step.
void require_step(const Plan& plan, const std::string& step, std::string_view option);

}  // namespace cnc
