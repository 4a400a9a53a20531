// Lowers the inside of a stage's tiles to the loop IR, in its plainest form: one nest of loops around one call for each
// convex piece of each statement.
#pragma once

#include "loops/kernel.hpp"
#include "passes/storage.hpp"

namespace cncc::passes {

loops::Kernel lower(const poly::Model& model, const Dataflow& flow, const PlacedStage& placed,
                    const StageBuffers& buffers, const LoopOrder& order, const Storage& storage);

}  // namespace cncc::passes
