// What `cncc graph` draws.
#pragma once

#include <string>

#include "ir/graph.hpp"
#include "support/sources.hpp"

namespace cncc::driver {

// The items, steps, tag collections, inputs and outputs in DOT. Each used graph has a frame.
std::string collections_picture(const ir::Graph& graph, const Sources& sources);

}  // namespace cncc::driver
