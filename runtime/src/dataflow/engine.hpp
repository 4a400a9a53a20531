// Runs one rank's tiles on oneTBB's threads, in the order that their data allows.
#pragma once

#include "dataflow/tile_runner.hpp"
#include "messages/courier.hpp"
#include "model/run_control.hpp"

namespace cnc {

struct EngineSettings {
  int threads = 1;
  Index soft_limit = 0;       // Live bytes above which a rank starts nothing new while it has other work.
  double expected_steps = 0;  // On this rank, for showing progress.
  CourierSettings courier;
};

// Collective; `world` is null on one rank.
RankOutcome run_tiles(const RunContext& run, const EngineSettings& settings, const RunControl& control,
                      const Communicator* world);

}  // namespace cnc
