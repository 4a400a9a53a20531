// The files that `--stats` and `--trace` write.
#pragma once

#include <string>

#include "model/statistics.hpp"

namespace cnc {

std::string statistics_json(const Statistics& statistics);

// In Chrome's trace format, with a process for each rank and a lane for each of its threads.
std::string trace_json(const Statistics& statistics);

}  // namespace cnc
