#pragma once

#include <set>
#include <string>

#include "ir/graph.hpp"
#include "support/diagnostics.hpp"

namespace cncc::sema {

// Warns about the items and steps that `file` itself declares. The graph has no errors.
void warn(const ir::Graph& graph, int file, const std::set<std::string>& idle_items, Diagnostics& diagnostics);

}  // namespace cncc::sema
