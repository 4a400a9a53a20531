// Chooses each stage's rank grid, and how its tiles are dealt out to it, by predicted time.
#pragma once

#include <vector>

#include "cost/forecast.hpp"
#include "placement/placement_request.hpp"

namespace cnc {

struct Placement {
  enum class Reason {
    fastest,
    fewer_ranks,   // More would be slower, or have no tiles.
    keeps_values,  // Another is faster for this stage alone, but would move more between stages.
    option,
    line
  };

  Shares shares;
  Reason reason = Reason::fastest;
};

struct Placements {
  std::vector<Placement> stages;
  std::vector<ExchangeKind> kinds;  // For each channel.
  double price = 0;                 // The predicted time, and a little for what the run's clock does not see.
};

struct PlacementRules {
  std::vector<PlacementRequest> requests;
  std::vector<int> grid;
  bool every_rank = false;
};

// On at most this many ranks.
Placements choose_placements(const CostModel& model, const PlacementRules& rules, int ranks);

}  // namespace cnc
