// What goes into one rank's share of a run, and what comes out.
#pragma once

#include <optional>
#include <string>

#include "model/statistics.hpp"
#include "storage/arrays.hpp"

namespace cnc {

class Offload;

// What all the workers of one rank share, and never change.
struct RunContext {
  const Program& program;
  const Arguments& arguments;
  const TileGraph& graph;
  const Arrays& arrays;
  int rank = 0;
  Offload* offload = nullptr;
  const StageCode* stages = program.stages;  // Of the plan that runs.
};

struct RankOutcome {
  RankStatistics statistics;
  std::vector<TraceEvent> trace;
  std::vector<MessageEvent> messages;
  std::optional<std::string> failure;  // None on a rank that only stopped because another failed.
};

}  // namespace cnc
