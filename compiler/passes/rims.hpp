// Finds rims: cells around an item that no step writes, and that can hold the fallback of the reads that reach them.
// Such a read then needs no test, as in a stencil code that pads its grid with ghost cells.
#pragma once

#include <vector>

#include "passes/sites.hpp"

namespace cncc::passes {

// Each item's dimensions that no access moves along within one phase, such as time.
using FixedDimensions = std::vector<std::vector<bool>>;

FixedDimensions fixed_dimensions(const Dataflow& flow, const std::vector<PlacedStage>& stages,
                                 const std::vector<CellBasis>& bases);

// `wanted` says which items may have rims.
std::vector<Rim> find_rims(const poly::Model& model, const Dataflow& flow, const FixedDimensions& fixed,
                           const std::vector<bool>& wanted);

// The set with those dimensions free.
isl::set at_any(const isl::set& set, const std::vector<bool>& dimensions);

// Whether the two fallbacks are certain to give the same value.
bool same_fallback(const ir::Graph& graph, const Rim& a, const Rim& b);

}  // namespace cncc::passes
