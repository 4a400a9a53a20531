// What messages cost among these ranks.
#pragma once

#include "model/machine_costs.hpp"
#include "mpi/communicator.hpp"

namespace cnc {

// Collective; `world` is null on one rank. All get rank 0's saved calibration, or all throw its RunError.
MachineCosts agreed_costs(const Communicator* world);

// The whole of the program that `cncc calibrate` starts. It prints a calibration in which the
// costs of messages and of copies are measured.
int measure_main();

}  // namespace cnc
