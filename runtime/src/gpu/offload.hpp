// Finds this rank's GPU, and gives it the stages that should run there.
#pragma once

#include <memory>

#include "dataflow/offload.hpp"
#include "gpu/settings.hpp"
#include "model/tuning.hpp"
#include "mpi/communicator.hpp"

namespace cnc::gpu {

// The tuning has its threads.
// Collective; `world` is null on one rank. Null if the CPU is all that was built or asked for. One that `only_explains`
// takes no memory and cannot run. All ranks throw alike if `--device gpu` cannot be honoured.
std::unique_ptr<Offload> open_offload(const Settings& settings, const Tuning& tuning, bool only_explains,
                                      const Communicator* world);

}  // namespace cnc::gpu
