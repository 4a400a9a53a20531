// A call with what the C interface needs beyond cnc/call.hpp.
#pragma once

#include <atomic>
#include <functional>
#include <string>
#include <vector>

#include "cnc/call.hpp"
#include "mpi/communicator.hpp"

namespace cnc {

struct CallControl {
  const std::atomic<bool>* interrupt = nullptr;
  std::string* statistics = nullptr;  // If set on every rank, each gets the JSON of --stats.

  // Gives rank 0 the memory for an output whose shape is `unmade_shape`, once the run knows its real one.
  std::function<void*(std::size_t output, const std::vector<Index>& shape)> make_output;
};

// Throws UsageError unless MPI is between its start and its end.
void check_mpi_is_running();

// Collective; `world` is null on one rank.
Report controlled_call(const Program& program, const gpu::Code* gpu, CallArguments arguments,
                       const std::vector<std::string>& options, const Communicator* world, const CallControl& control);

}  // namespace cnc
