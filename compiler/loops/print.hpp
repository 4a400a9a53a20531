#pragma once

#include <string>
#include <vector>

#include "ir/graph.hpp"
#include "loops/kernel.hpp"

namespace cncc::loops {

// The tree as indented text, for --dump-after. `actions` names what its calls run.
std::string to_string(const ir::Graph& graph, const std::vector<std::string>& actions, const Kernel& kernel);

}  // namespace cncc::loops
