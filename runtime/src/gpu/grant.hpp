// Finds this rank's GPU, loads the kernels there, and works out its share of the memory.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "cnc/gpu_program.hpp"
#include "gpu/settings.hpp"
#include "mpi/communicator.hpp"

namespace cnc::gpu {

struct LoadedKernels {
  Driver::Handle library;
  void* copy = nullptr;
  std::vector<void*> of_stage;  // Null for a stage that has none.
};

struct Grant {
  std::optional<std::string> absent;  // Why some rank cannot use a GPU.
  int device = 0;
  LoadedKernels kernels;
  double memory = 0;  // The same on all ranks, since tile sizes follow from it.
};

// Collective; `world` is null on one rank. The ranks of one node take the GPUs that they see in turn, and those that
// come to the same one divide its memory.
Grant find_device(const Settings& settings, const Communicator* world);

// Gives the calling thread its current device back, when a call from the user's own program ends.
class CallersDevice {
 public:
  explicit CallersDevice(const Settings& settings);
  ~CallersDevice();
  CallersDevice(const CallersDevice&) = delete;
  CallersDevice& operator=(const CallersDevice&) = delete;

 private:
  const Driver* driver_;
  std::optional<int> device_;
};

}  // namespace cnc::gpu
