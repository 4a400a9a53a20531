// From source text to the graph IR.
#pragma once

#include <filesystem>
#include <optional>
#include <vector>

#include "ir/graph.hpp"
#include "support/diagnostics.hpp"
#include "support/sources.hpp"

namespace cncc::sema {

// Parses the file and those it uses, and checks names, arities and affinity. Returns nothing exactly when it has
// reported an error. A used file is looked for beside its user, then on `search_paths` in order.
std::optional<ir::Graph> analyse(const std::filesystem::path& file,
                                 const std::vector<std::filesystem::path>& search_paths, Sources& sources,
                                 Diagnostics& diagnostics);

// The same, for a file that `sources` already holds.
std::optional<ir::Graph> analyse(int file, const std::vector<std::filesystem::path>& search_paths, Sources& sources,
                                 Diagnostics& diagnostics);

}  // namespace cncc::sema
