#include "sets/scan.hpp"

namespace cnc {
namespace {

constexpr std::size_t most_combinations = 64;

// Fourier-Motzkin. It keeps exactly the integer solutions if all lower or all upper bounds have a unit factor.
void eliminate_if_exact(std::vector<Constraint>& constraints, const Intervals& intervals, int variable) {
  std::vector<Constraint> lower{{{{variable, 1}}, -intervals[variable].lo}};
  std::vector<Constraint> upper{{{{variable, -1}}, intervals[variable].hi}};
  for (const Constraint& constraint : constraints) {
    const Index factor = constraint.factor(variable);
    if (factor != 0 && constraint.equality) return;
    if (factor != 0) (factor > 0 ? lower : upper).push_back(constraint);
  }
  const auto unit = [&](const Constraint& constraint) { return std::abs(constraint.factor(variable)) == 1; };
  if (!std::ranges::all_of(lower, unit) && !std::ranges::all_of(upper, unit)) return;
  if (lower.size() * upper.size() > most_combinations) return;

  std::erase_if(constraints, [&](const Constraint& constraint) { return constraint.factor(variable) != 0; });
  for (const Constraint& low : lower) {
    for (const Constraint& high : upper) {
      Constraint both = combine(-high.factor(variable), low, low.factor(variable), high);
      if (!both.implied_by(intervals)) constraints.push_back(std::move(both));
    }
  }
}

class Scanner {
 public:
  Scanner(const std::vector<Constraint>& constraints, int rank, const std::function<void(const Box&)>& visit)
      : constraints_(constraints), rank_(rank), visit_(visit) {}

  void scan(Intervals intervals) const {
    if (!propagate(constraints_, intervals)) return;
    int variable = first_open(intervals);
    if (variable < rank_) {
      variable = most_entangled(intervals, variable);
      for (auto [value, last] = intervals[variable]; value <= last; ++value) {
        intervals[variable] = {value, value};
        scan(intervals);
      }
    } else if (variable == none || solvable(intervals)) {
      Box box{.rank = rank_, .lo = {}, .hi = {}};
      for (int axis = 0; axis < rank_; ++axis) {
        box.lo[axis] = intervals[axis].lo;
        box.hi[axis] = intervals[axis].hi;
      }
      visit_(box);
    }
  }

 private:
  static constexpr int none = max_variables;
  static constexpr int violated = max_variables + 1;

  // The first variable with several values on which a constraint still depends.
  [[nodiscard]] int first_open(const Intervals& intervals) const {
    int first = none;
    for (const Constraint& constraint : constraints_) {
      if (constraint.implied_by(intervals)) continue;
      const auto open = std::ranges::find_if(constraint.terms, [&](const Constraint::Term& term) {
        return intervals[term.variable].lo < intervals[term.variable].hi;
      });
      if (open == constraint.terms.end()) return violated;
      first = std::min(first, open->variable);
    }
    return first;
  }

  // Fixing it frees the most others. The last axis is spared, since boxes are copied by rows.
  [[nodiscard]] int most_entangled(const Intervals& intervals, int first) const {
    if (first + 2 >= rank_) return first;
    std::array<int, max_axes> uses{};
    for (const Constraint& constraint : constraints_) {
      if (constraint.implied_by(intervals)) continue;
      for (const auto& [variable, factor] : constraint.terms) {
        if (variable + 1 < rank_ && intervals[variable].lo < intervals[variable].hi) ++uses[variable];
      }
    }
    return static_cast<int>(std::ranges::max_element(uses) - uses.begin());
  }

  [[nodiscard]] bool solvable(Intervals intervals) const {
    if (!propagate(constraints_, intervals)) return false;
    const int variable = first_open(intervals);
    if (variable >= none) return variable == none;
    const auto [lo, hi] = intervals[variable];
    intervals[variable].hi = lo + (hi - lo) / 2;
    if (solvable(intervals)) return true;
    intervals[variable] = {intervals[variable].hi + 1, hi};
    return solvable(intervals);
  }

  const std::vector<Constraint>& constraints_;
  int rank_;
  const std::function<void(const Box&)>& visit_;
};

}  // namespace

void scan_solutions(std::vector<Constraint> constraints, const Intervals& intervals, int rank,
                    const std::function<void(const Box&)>& visit) {
  int last = -1;
  for (const Constraint& constraint : constraints) {
    if (!constraint.terms.empty()) last = std::max(last, constraint.terms.back().variable);
  }
  for (int variable = last; variable >= rank; --variable) {
    const auto uses = [&](const Constraint& constraint) { return constraint.factor(variable) != 0; };
    if (std::ranges::any_of(constraints, uses)) eliminate_if_exact(constraints, intervals, variable);
  }
  Scanner(constraints, rank, visit).scan(intervals);
}

}  // namespace cnc
