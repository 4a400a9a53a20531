#pragma once

#include "sema/instances.hpp"

namespace cncc::sema {

// Adds the items and steps of the used graph to the unit's, and a step for each port that copies its array in or out.
// The tag of the `use` comes first among their indices and tag variables. A graph with a `stop` is nested instead.
void inline_graph(Unit& unit, const UsedGraph& used);

}  // namespace cncc::sema
