// The proofs that need no schedule.
#pragma once

#include <optional>

#include "poly/model.hpp"
#include "support/diagnostics.hpp"

namespace cncc::poly {

// Builds the model and proves, for all sizes, that domains are bounded, that no item is written twice and that every
// read has a producer; also of its nested graphs, and what a `stop` needs.
// Returns nothing exactly when it has reported an error. `isl` and `graph` must outlive the model.
std::optional<Model> prove(isl::ctx isl, const ir::Graph& graph, Diagnostics& diagnostics,
                           unsigned long budget = step_budget);

}  // namespace cncc::poly
