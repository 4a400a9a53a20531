#pragma once

#include <string>

#include "ir/graph.hpp"

namespace cncc::emit {

// All of the graph's own C++ and nothing that runs it, for the C++ compiler to check. It needs no schedule.
std::string bodies_alone(ir::Graph graph);

}  // namespace cncc::emit
