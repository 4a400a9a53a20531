// Coarse steps: the proof that they can stand in for their tiles, and what the runtime must know of them.
#pragma once

#include "passes/sites.hpp"

namespace cncc::passes {

// Throws ScheduleError unless each coarse step's blocks cover all that enters and leaves every tile that it may get.
void prove_coarse_steps(const poly::Model& model, const Schedule& schedule);

// Has no steps if the stage has no coarse ones.
cnc::CoarseStagePlan plan_coarse_steps(const poly::Model& model, const Dataflow& flow, const PlacedStage& placed,
                                       const std::vector<CellBasis>& bases);

}  // namespace cncc::passes
