// How a stage reaches into a buffer that can be streamed, for the folds of the CPU and of the GPU.
#pragma once

#include <vector>

#include "passes/loop_order.hpp"
#include "poly/plane_folding.hpp"

namespace cncc::passes {

// The buffer's accesses, in the coordinates of the loops.
poly::PlaneProblem plane_problem(const PlacedStage& placed, const BufferShape& buffer, const LoopOrder& order,
                                 bool rows_descend);

// How far back they go along each of the stage's axes.
std::vector<Index> halo_of(const PlacedStage& placed, const BufferShape& buffer);

}  // namespace cncc::passes
