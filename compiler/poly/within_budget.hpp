#pragma once

#include <string>

#include "poly/model.hpp"
#include "poly/watchdog.hpp"

namespace cncc::poly {

// Runs `work` under a fresh budget. If that runs out, throws TooComplex for the named part of the graph.
template <class Work>
void within_budget(isl::ctx isl, unsigned long budget, const std::string& part, SourceRange range, const Work& work) {
  try {
    const Budget limit(isl, budget);
    const Watchdog watchdog(isl);
    work();
  } catch (const isl::exception&) {
    // A spent budget can also surface as a null object, one call later.
    throw TooComplex(part, range);
  }
}

template <class Work>
void within_budget(isl::ctx isl, unsigned long budget, const ir::Step& step, const Work& work) {
  within_budget(isl, budget, "(" + step.name + ")", step.range, work);
}

}  // namespace cncc::poly
