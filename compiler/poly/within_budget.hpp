#pragma once

#include <functional>
#include <string>
#include <vector>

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

// Runs `work` on each of a list of `kind` under one budget, since nothing limits how long the list is.
template <class Part, class RangeOf, class Work>
void each_within_budget(isl::ctx isl, unsigned long budget, const std::string& kind, const std::vector<Part>& parts,
                        RangeOf range_of, const Work& work) {
  if (parts.empty()) return;
  const Part* current = parts.data();
  try {
    const Budget limit(isl, budget);
    const Watchdog watchdog(isl);
    for (const Part& part : parts) work(*(current = &part));
  } catch (const isl::exception&) {
    throw TooComplex("this " + kind + (current == parts.data() ? "" : ", with those before it,"),
                     std::invoke(range_of, *current));
  }
}

inline SourceRange range_of_array(const ir::Array& array) { return array.reference.range; }

}  // namespace cncc::poly
