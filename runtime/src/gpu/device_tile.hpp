// Queues one tile on the device.
#pragma once

#include "gpu/device_ports.hpp"
#include "tiling/coarse_choice.hpp"

namespace cnc::gpu {

// With the stage's own kernel.
void queue_kernel_tile(DevicePorts& ports, const Code& code, const LoadedStage& loaded);

// With a coarse step that is `on gpu`.
void queue_coarse_tile(DevicePorts& ports, const CoarseChoice& choice);

}  // namespace cnc::gpu
