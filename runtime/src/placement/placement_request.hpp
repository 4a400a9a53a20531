// What the user has fixed of each stage's placement.
#pragma once

#include <optional>
#include <vector>

#include "model/tuning.hpp"
#include "sets/problem.hpp"

namespace cnc {

struct PlacementRequest {
  std::vector<Distribution> axes;        // For each sequential or tiled axis, or none.
  std::optional<Distribution> one_word;  // For the axes that the cost model picks.
  bool from_line = false;
};

// One for each stage. Throws UsageError for a `--grid` or a `--place` that does not fit, and RunError for a `place`
// line that is wrong at these sizes.
std::vector<PlacementRequest> placement_requests(const Problem& problem, const Tuning& tuning, int ranks);

// Whether the user has taken a choice into their own hands, and so gets every rank that there are tiles for.
bool wants_every_rank(const Problem& problem, const Tuning& tuning);

}  // namespace cnc
