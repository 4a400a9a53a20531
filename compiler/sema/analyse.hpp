// From source text to the graph IR.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "ir/graph.hpp"
#include "support/diagnostics.hpp"
#include "support/sources.hpp"

namespace cncc::sema {

// Parses the file and those it uses, and checks names, arities and affinity. Returns nothing exactly when it has
// reported an error. A used file is looked for beside its user, then on `search_paths` in order.
// Each of `definitions` is the NAME=VALUE of a constant or a type of the file.
std::optional<ir::Graph> analyse(const std::filesystem::path& file,
                                 const std::vector<std::filesystem::path>& search_paths, Sources& sources,
                                 Diagnostics& diagnostics, const std::vector<std::string>& definitions = {});

// The same, for a file that `sources` already holds.
std::optional<ir::Graph> analyse(int file, const std::vector<std::filesystem::path>& search_paths, Sources& sources,
                                 Diagnostics& diagnostics);

}  // namespace cncc::sema
