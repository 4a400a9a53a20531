#pragma once

#include "sema/unit.hpp"

namespace cncc::sema {

// Adds the items and steps of `used` to the unit's graph, and a step for each port that copies its array in or out.
void inline_graph(Unit& unit, const syntax::Use& use, const ir::Graph& used);

}  // namespace cncc::sema
