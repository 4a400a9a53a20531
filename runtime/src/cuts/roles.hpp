// Decides which parts lead a run, and along which axis each of the others keeps pace with one of them.
#pragma once

#include <functional>

#include "cuts/parts.hpp"

namespace cnc {

// The axis of the stage's outermost loop along which values flow, or -1.
int loop_axis(const StagePlan& stage);

// It depends on the plan and the sizes alone, so a run that resumes finds the same roles.
void assign_roles(Parts& parts);

// Moves a part's number of rounds to one at which it may pause: not further on, or else not further back.
using Rounding = std::function<Index(int part, Index rounds, bool upwards)>;

// The cut at which the leader has done so many rounds, and the others keep pace. Earlier leaders must be complete.
Cut keeping_pace(const Parts& parts, Cut cut, int leader, Index rounds, const Rounding& rounded = {});

// The same from the start of the run, for half of the leader's rounds.
Cut halfway(const Parts& parts, int leader);

}  // namespace cnc
