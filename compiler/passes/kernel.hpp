// Lowers the inside of a stage's tiles to loops and buffer accesses.
#pragma once

#include "passes/storage.hpp"

namespace cncc::passes {

Kernel build_kernel(const poly::Model& model, const Dataflow& flow, const PlacedStage& placed,
                    const StageBuffers& buffers, const LoopOrder& order, const Storage& storage);

}  // namespace cncc::passes
