// Slips on a command line that would destroy a file.
#pragma once

#include "cli/options.hpp"

namespace cnc {

// Throws UsageError if a report would replace an input, or any result a graph or this program.
void refuse_overwrites(const RunOptions& options, const Signature& signature);

}  // namespace cnc
