// The files that `--stats` and `--trace` write.
#pragma once

#include <string>

#include "model/statistics.hpp"

namespace cnc {

// The slowest rank's time, and the sums of the counts of steps.
RankStatistics total_of(const Statistics& statistics);

std::string statistics_json(const Statistics& statistics);

// In Chrome's trace format, with a process for each rank and a lane for each of its threads. An arrow goes
// from a tile to its first reader on each other rank.
std::string trace_json(const Statistics& statistics);

}  // namespace cnc
