// How a run stays within --memory.
#pragma once

#include "cuts/replay.hpp"
#include "runs/piecewise_run.hpp"

namespace cnc {

struct MemoryPlan {
  bool needs_windows = false;
  std::optional<Replay> replay;
  bool in_phases = false;  // Of the windows.
  double bytes = 0;        // The limit, for all ranks.
};

// `cuts` are those of `whole`, and must outlive the result. Throws a RunError that names the items if nothing fits.
MemoryPlan plan_memory(const Program& program, const SingleRun& whole, const Cuts& cuts, const Wishes& wishes,
                       int ranks, bool may_run_in_phases);

}  // namespace cnc
