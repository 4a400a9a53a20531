// Chooses which of a program's plans a run uses, and how.
#pragma once

#include <memory>
#include <string>

#include "model/signature.hpp"
#include "model/tuning.hpp"
#include "sets/problem.hpp"

namespace cnc {

struct PlanChoice {
  std::unique_ptr<Problem> problem;
  const StageCode* stages = nullptr;
  bool in_phases = false;  // If not, the tiles run as a dataflow graph.
  std::string reason;
};

// A graph with a rounding sum gets the same plan for any threads and ranks, since the plan decides its bits.
// Throws UsageError if the options ask for a plan that the program lacks.
PlanChoice choose_plan(const Program& program, const Signature& signature, const std::vector<Index>& sizes,
                       const Tuning& tuning, const Machine& machine, bool offloads);

}  // namespace cnc
