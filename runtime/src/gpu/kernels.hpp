// A program's kernels, loaded on one device.
#pragma once

#include <vector>

#include "cnc/gpu_program.hpp"

namespace cnc::gpu {

// The one of a stage's kernels that suits the device. Null for a stage that has none.
struct LoadedStage : StageKernel {
  BlockShape shape;
  void* kernel = nullptr;
  void* add_terms = nullptr;  // If it has sums,
  void* combine = nullptr;    // or any partial values.
};

struct LoadedKernels {
  Driver::Handle library;
  void* copy = nullptr;
  std::vector<LoadedStage> stages;
};

// On the current device, which is `device`. A block takes at most `shared_bytes`.
LoadedKernels load_kernels(const Code& code, int device, int shared_bytes);

}  // namespace cnc::gpu
