// The files that --stats and --trace ask for.
#pragma once

#include "cli/options.hpp"
#include "io/staged_files.hpp"
#include "model/statistics.hpp"

namespace cnc {

std::vector<std::string> report_paths(const RunOptions& options);

// Rank 0 writes them to `files`, which has their paths from position `first` on.
void write_reports(const Statistics& statistics, const RunOptions& options, const StagedFiles& files,
                   std::size_t first);

}  // namespace cnc
