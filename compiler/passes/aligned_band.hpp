// Finds tile axes as the simplest skews of one step's own variables, with the other steps laid beside it.
#pragma once

#include <optional>
#include <vector>

#include "passes/group.hpp"

namespace cncc::passes {

// For each statement, a one-to-one map of its instances into the variables of `anchor`, following the items that
// they share.
std::optional<std::vector<poly::AffineMap>> align(const Dataflow& flow, const Group& group, int anchor);

// Shifts the other statements' forms as little as makes the axis legal.
std::optional<Axis> shifted_forwards(const Group& group, Axis axis, int anchor);

struct Band {
  std::vector<Axis> axes;  // No link runs backwards on any of them.
  bool uniform = false;    // Every link between two statements has bounded distances.
};

// As many axes as can be found, up to the variables that the dominant statement has left.
Band aligned_band(const Dataflow& flow, const Group& group);

}  // namespace cncc::passes
