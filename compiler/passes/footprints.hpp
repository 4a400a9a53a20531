// Tells the runtime where a buffer of the plain plan lies in its item's array, relative to the points that use it.
#pragma once

#include "passes/buffers.hpp"

namespace cncc::passes {

// Sets each buffer's `slice`, `reach`, `exclusive` and `alone`. `placed` is one of `stages`.
void add_footprints(const PlacedStage& placed, const StageBuffers& buffers, const std::vector<cnc::ItemPlan>& items,
                    const std::vector<PlacedStage>& stages, const std::vector<bool>& has_input,
                    std::vector<cnc::BufferPlan>& plans);

}  // namespace cncc::passes
