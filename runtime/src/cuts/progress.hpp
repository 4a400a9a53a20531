// A cut in the graph's own terms, which mean the same in any plan.
#pragma once

#include <compare>
#include <string>

#include "cuts/cuts.hpp"

namespace cnc {

// A step that has begun.
struct StepProgress {
  std::string step;        // With "#2" and so on, where the compiler has split it.
  std::string axis;        // Over its tag variables. Empty if all its instances are done.
  Index next = 0;          // The first value of the axis that is not done.
  bool downwards = false;  // Those above it are done, and not those below.

  auto operator<=>(const StepProgress&) const = default;
};

using Progress = std::vector<StepProgress>;

Progress progress_at(const Parts& parts, const Cut& cut);

// Nothing if this plan cannot pause there.
std::optional<Cut> cut_with(const Cuts& cuts, const Progress& progress);

// Such as "t = 130": the next round of the leader.
std::string next_round_text(const Cuts& cuts, const Cut& cut);

}  // namespace cnc
