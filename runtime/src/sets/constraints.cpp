#include "sets/constraints.hpp"

#include <stdexcept>

namespace cnc {
namespace {

__extension__ using Wide = __int128;

constexpr int propagation_rounds = 8;

// Of sign * (the constraint's left side).
[[gnu::always_inline]] inline Wide greatest_value(const Constraint& constraint, Index sign,
                                                  const Intervals& intervals) {
  Wide value = Wide{sign} * constraint.constant;
  for (const auto& [variable, factor] : constraint.terms) {
    value += Wide{sign * factor} * (sign * factor > 0 ? intervals[variable].hi : intervals[variable].lo);
  }
  return value;
}

// No term can fall further from its greatest value than the whole sum's slack.
template <Index Sign>
bool tighten(const Constraint& constraint, Intervals& intervals, bool& changed) {
  const Wide slack = greatest_value(constraint, Sign, intervals);
  if (slack < 0) return false;
  for (const auto& [variable, factor] : constraint.terms) {
    Interval& interval = intervals[variable];
    const Index size = std::abs(factor);
    const Wide span = static_cast<std::uint64_t>(interval.hi) - static_cast<std::uint64_t>(interval.lo);
    if (slack >= (size == 1 ? span : span * size)) continue;
    const auto width = static_cast<Index>(size == 1 ? slack : slack / size);
    if (Sign * factor > 0) {
      interval.lo = interval.hi - width;
    } else {
      interval.hi = interval.lo + width;
    }
    changed = true;
  }
  return true;
}

// Most constraints say that two variables are a constant apart. Real coordinates leave room for that sum.
bool equate(Interval& a, Interval& b, Index a_less_b, bool& changed) {
  const Interval met{std::max(a.lo, b.lo + a_less_b), std::min(a.hi, b.hi + a_less_b)};
  if (met.lo > met.hi) return false;
  changed = changed || met.hi - met.lo < a.hi - a.lo || met.hi - met.lo < b.hi - b.lo;
  a = met;
  b = {met.lo - a_less_b, met.hi - a_less_b};
  return true;
}

bool apply(const Constraint& constraint, Intervals& intervals, bool& changed) {
  const std::vector<Constraint::Term>& terms = constraint.terms;
  if (!constraint.equality) return tighten<1>(constraint, intervals, changed);
  if (terms.size() == 2 && terms[0].factor == -terms[1].factor && std::abs(terms[0].factor) == 1) {
    Interval& a = intervals[terms[0].variable];
    Interval& b = intervals[terms[1].variable];
    if (std::min(a.lo, b.lo) >= -largest_coordinate && std::max(a.hi, b.hi) <= largest_coordinate) {
      return equate(a, b, -constraint.constant * terms[0].factor, changed);
    }
  }
  return tighten<1>(constraint, intervals, changed) && tighten<-1>(constraint, intervals, changed);
}

Index checked_sum(Index a_factor, Index a, Index b_factor, Index b) {
  const Wide sum = Wide{a_factor} * a + Wide{b_factor} * b;
  if (sum >= unbounded || sum <= -unbounded) throw std::overflow_error("an index does not fit in 64 bits");
  return static_cast<Index>(sum);
}

}  // namespace

Index Constraint::factor(int variable) const {
  const auto term = std::ranges::find(terms, variable, &Term::variable);
  return term == terms.end() ? 0 : term->factor;
}

Interval Constraint::range(const Intervals& intervals) const {
  const auto clamped = [](Wide value) { return static_cast<Index>(std::clamp<Wide>(value, -unbounded, unbounded)); };
  return {clamped(-greatest_value(*this, -1, intervals)), clamped(greatest_value(*this, 1, intervals))};
}

bool Constraint::implied_by(const Intervals& intervals) const {
  return greatest_value(*this, -1, intervals) <= 0 && (!equality || greatest_value(*this, 1, intervals) <= 0);
}

Constraint combine(Index a_factor, const Constraint& a, Index b_factor, const Constraint& b) {
  Constraint sum{{}, checked_sum(a_factor, a.constant, b_factor, b.constant), a.equality && b.equality};
  for (auto left = a.terms.begin(), right = b.terms.begin(); left != a.terms.end() || right != b.terms.end();) {
    const int variable = std::min(left == a.terms.end() ? max_variables : left->variable,
                                  right == b.terms.end() ? max_variables : right->variable);
    const Index from_a = left != a.terms.end() && left->variable == variable ? (left++)->factor : 0;
    const Index from_b = right != b.terms.end() && right->variable == variable ? (right++)->factor : 0;
    const Index factor = checked_sum(a_factor, from_a, b_factor, from_b);
    if (factor != 0) sum.terms.push_back({variable, factor});
  }
  return sum;
}

bool propagate(std::span<const Constraint> constraints, Intervals& intervals) {
  bool changed = true;
  for (int round = 0; changed && round < propagation_rounds; ++round) {
    changed = false;
    for (const Constraint& constraint : constraints) {
      if (!apply(constraint, intervals, changed)) return false;
    }
  }
  return true;
}

}  // namespace cnc
