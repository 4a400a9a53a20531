// Removes existential variables from constraints, keeping exactly the same solutions in the other variables.
#pragma once

#include <optional>
#include <vector>

#include "sets/constraints.hpp"

namespace cnc {

// Removes those of the variables from `rank` on that have a factor of 1 where it matters.
void eliminate_existentials(std::vector<Constraint>& constraints, const Intervals& intervals, int rank);

// Whether a constraint has a variable from `rank` on.
bool has_existentials(std::span<const Constraint> constraints, int rank);

// Fills in the variables that have one value, divides each constraint by the common divisor of its factors, and drops
// those that the intervals imply. So 2 x + 2 y = 2 e becomes x + y = e, and 2 x + 1 = 2 e a contradiction.
void simplify(std::vector<Constraint>& constraints, const Intervals& intervals);

// A period for each of the first `rank` variables, such that one more existential variable can be eliminated once
// their residues are fixed. Their product is at most `most_classes`.
std::optional<Point> periods_of(std::span<const Constraint> constraints, int rank, Index most_classes);

}  // namespace cnc
