// Runs a plain plan on one rank as a person would write it: loops over whole arrays, one phase after another.
#pragma once

#include "model/machine.hpp"
#include "phases/phase_runner.hpp"

namespace cnc {

// The plan must pass `can_run_in_phases`.
RankOutcome run_phases(const RunContext& run, const ArrayShapes& shapes, const PhaseRunner::Settings& settings,
                       const Machine& machine, const RunControl& control);

}  // namespace cnc
