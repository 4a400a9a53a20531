// Affine constraints with the sizes filled in, and interval propagation over them.
#pragma once

#include <array>
#include <span>
#include <vector>

#include "sets/box.hpp"

namespace cnc {

struct Interval {
  Index lo;
  Index hi;
};

constexpr int max_variables = 64;
using Intervals = std::array<Interval, max_variables>;

// sum of the terms + constant >= 0, or = 0.
struct Constraint {
  struct Term {
    int variable = 0;
    Index factor = 0;

    auto operator<=>(const Term&) const = default;
  };

  std::vector<Term> terms;  // By variable, none zero.
  Index constant = 0;
  bool equality = false;

  auto operator<=>(const Constraint&) const = default;

  [[nodiscard]] Index factor(int variable) const;

  // Of its left side, over the intervals.
  [[nodiscard]] Interval range(const Intervals& intervals) const;

  // Whether it holds at every point of the intervals.
  [[nodiscard]] bool implied_by(const Intervals& intervals) const;
};

// a_factor * a + b_factor * b, an equality if both are. Throws std::overflow_error.
Constraint combine(Index a_factor, const Constraint& a, Index b_factor, const Constraint& b);

// Shrinks the intervals without losing a solution. Returns false only if there is none. Smaller intervals never give
// a larger result, which is what lets a tile and its neighbour agree on their edge.
bool propagate(std::span<const Constraint> constraints, Intervals& intervals);

}  // namespace cnc
