// One run of a program, from its options to its output files.
#pragma once

#include <string>

#include "cli/options.hpp"
#include "cnc/program.hpp"
#include "mpi/communicator.hpp"

namespace cnc {

// Runs or explains the graph. Collective; `world` is null on one rank. Rank 0 gets the text for standard output.
// Throws the same UsageError or RunError on every rank.
std::string perform(const Program& program, const Signature& signature, const RunOptions& options,
                    const Communicator* world);

}  // namespace cnc
