// Decides which loops of the plain plan stay sequential.
#pragma once

#include <optional>

#include "passes/group.hpp"

namespace cncc::passes {

// The axis of the band that a person would write as an outer loop over rounds, if any. That is the first along which
// values flow, where the band is skewed, where it has a reduction inside, or where most of its values die within it and
// so should not be kept in an array. A single recurrence that leaves all its values, such as a prefix sum, has none.
std::optional<Axis> round_axis(const poly::Model& model, const Dataflow& flow, const Group& group,
                               const std::vector<Axis>& band);

// Whether some link's ends differ on the axis.
bool carries(const std::vector<Link>& links, const Axis& axis);

}  // namespace cncc::passes
