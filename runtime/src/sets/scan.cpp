#include "sets/scan.hpp"

#include "sets/existentials.hpp"

namespace cnc {
namespace {

constexpr Index most_residue_classes = 4096;

// Within these, the arithmetic on residues stays far from overflow.
constexpr Index largest_split_factor = Index{1} << 16;
constexpr Index largest_split_value = Index{1} << 36;

// The cells period * x + residue, where x is what the constraints speak of.
struct ResidueClass {
  Point period{};
  Point residue{};
};

// Lists the boxes of one class, by fixing variables until the rest are free.
class Scanner {
 public:
  Scanner(const std::vector<Constraint>& constraints, int rank, const ResidueClass& cells, const StridedVisitor& visit)
      : constraints_(constraints), rank_(rank), cells_(cells), visit_(visit) {}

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
      StridedBox box(uniform_box(rank_, 0, 0));
      for (int axis = 0; axis < rank_; ++axis) {
        const Index period = cells_.period[axis];
        const Index residue = cells_.residue[axis];
        box.set_axis(axis, period * intervals[axis].lo + residue, period * intervals[axis].hi + residue, period);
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
  const ResidueClass& cells_;
  const StridedVisitor& visit_;
};

bool is_modest(std::span<const Constraint> constraints, const Intervals& intervals) {
  return std::ranges::all_of(constraints, [&](const Constraint& constraint) {
    return std::ranges::all_of(constraint.terms, [&](const Constraint::Term& term) {
      const auto [lo, hi] = intervals[term.variable];
      return std::abs(term.factor) <= largest_split_factor && std::max(-lo, hi) <= largest_split_value;
    });
  });
}

// Replaces x by period * x + residue.
void substitute_class(std::vector<Constraint>& constraints, Intervals& intervals, int rank, const ResidueClass& inner) {
  for (Constraint& constraint : constraints) {
    for (auto& [variable, factor] : constraint.terms) {
      if (variable >= rank) break;
      constraint.constant += factor * inner.residue[variable];
      factor *= inner.period[variable];
    }
  }
  for (int axis = 0; axis < rank; ++axis) {
    intervals[axis] = {ceil_div(intervals[axis].lo - inner.residue[axis], inner.period[axis]),
                       floor_div(intervals[axis].hi - inner.residue[axis], inner.period[axis])};
  }
}

// Splits the cells into classes in which an existential variable goes away, until none is left or none will go.
void scan_class(std::vector<Constraint> constraints, Intervals intervals, int rank, const ResidueClass& cells,
                Index most_classes, const StridedVisitor& visit) {
  std::optional<Point> periods;
  eliminate_existentials(constraints, intervals, rank);
  if (has_existentials(constraints, rank)) {
    if (!propagate(constraints, intervals)) return;
    if (is_modest(constraints, intervals)) {
      simplify(constraints, intervals);
      eliminate_existentials(constraints, intervals, rank);
      if (is_modest(constraints, intervals)) periods = periods_of(constraints, rank, most_classes);
    }
  }
  if (!periods) {
    Scanner(constraints, rank, cells, visit).scan(intervals);
    return;
  }

  // A class is named by its first value, so an axis that is shorter than its period has no empty ones.
  Box firsts = uniform_box(rank, 0, 0);
  for (int axis = 0; axis < rank; ++axis) {
    if ((*periods)[axis] == 1) continue;
    firsts.lo[axis] = intervals[axis].lo;
    firsts.hi[axis] = std::min(intervals[axis].hi, intervals[axis].lo + (*periods)[axis] - 1);
    most_classes /= (*periods)[axis];
  }
  ResidueClass inner{*periods, firsts.lo};
  do {
    std::vector<Constraint> own = constraints;
    Intervals own_intervals = intervals;
    substitute_class(own, own_intervals, rank, inner);
    simplify(own, own_intervals);
    ResidueClass both = cells;
    for (int axis = 0; axis < rank; ++axis) {
      both.residue[axis] += cells.period[axis] * inner.residue[axis];
      both.period[axis] *= inner.period[axis];
    }
    scan_class(std::move(own), own_intervals, rank, both, most_classes, visit);
  } while (advance(inner.residue, firsts));
}

}  // namespace

void scan_solutions(std::vector<Constraint> constraints, const Intervals& intervals, int rank,
                    const StridedVisitor& visit) {
  ResidueClass all;
  all.period.fill(1);
  scan_class(std::move(constraints), intervals, rank, all, most_residue_classes, visit);
}

}  // namespace cnc
