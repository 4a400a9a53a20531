// Brings into a loop over rounds the steps that only feed it or only watch it, round by round.
//
// A source term or a probe is on no cycle, so it could run before or after the whole loop. Then every round of the item
// between them would have to be kept.
#pragma once

#include <functional>
#include <optional>

#include "passes/group.hpp"

namespace cncc::passes {

// Statements of a group that run together.
struct Cluster {
  std::vector<int> members;
  std::optional<Axis> rounds;  // If they share a sequential loop: one form for each member.
};

// The group's components, producers first, with those that share a loop joined. `rounds_of` gives the sequential axis
// of a component with a cycle, if it has one.
std::vector<Cluster> join_loops(const Group& group, const std::function<std::optional<Axis>(const Group&)>& rounds_of);

}  // namespace cncc::passes
