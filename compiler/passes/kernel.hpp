// Lowers the inside of a stage's tiles to loops and buffer accesses.
#pragma once

#include "passes/storage.hpp"

namespace cncc::passes {

Kernel build_kernel(const PlacedStage& placed, const StageBuffers& buffers, const LoopOrder& order,
                    const Storage& storage, const Dataflow& flow, const isl::set& sizes);

}  // namespace cncc::passes
