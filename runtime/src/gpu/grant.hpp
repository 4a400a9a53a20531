// Finds this rank's GPU, loads the kernels there, and works out its share of the memory.
#pragma once

#include <optional>
#include <string>

#include "gpu/kernels.hpp"
#include "gpu/settings.hpp"
#include "mpi/communicator.hpp"

namespace cnc::gpu {

struct Grant {
  std::optional<std::string> absent;  // Why some rank cannot use a GPU.
  int device = 0;
  LoadedKernels kernels;

  // These are the same on all ranks, since tile sizes follow from them.
  int shared_bytes = 0;
  double memory = 0;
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
