// Chooses the loops of a stage of the plain plan, and the order in memory of the arrays that they walk.
#pragma once

#include "passes/loop_order.hpp"
#include "passes/rims.hpp"

namespace cncc::passes {

// For each item, its last dimension that is neither fixed nor only a few cells wide, or -1.
std::vector<int> row_dimensions(const poly::Model& model, const Dataflow& flow, const std::vector<CellBasis>& bases,
                                const FixedDimensions& fixed);

// The innermost loop is the one that best follows those rows, is long, and has no dependence.
LoopOrder choose_plain_order(const PlacedStage& placed, const StageBuffers& buffers, const Dataflow& flow,
                             const std::vector<int>& rows);

// Whether the innermost loop of the site's stage walks along that dimension alone.
bool walks_along(const PlacedStage& placed, const Site& site, const LoopOrder& order, int dimension);

}  // namespace cncc::passes
