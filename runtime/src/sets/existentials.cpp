#include "sets/existentials.hpp"

#include <numeric>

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

// The variable's bounds become bounds on what the equation gives for it.
bool eliminate_by_equation(std::vector<Constraint>& constraints, const Intervals& intervals, int variable) {
  const auto found = std::ranges::find_if(constraints, [&](const Constraint& constraint) {
    return constraint.equality && std::abs(constraint.factor(variable)) == 1;
  });
  if (found == constraints.end()) return false;
  const Constraint equation = std::move(*found);
  constraints.erase(found);
  constraints.push_back({{{variable, 1}}, -intervals[variable].lo});
  constraints.push_back({{{variable, -1}}, intervals[variable].hi});
  for (Constraint& constraint : constraints) {
    const Index factor = constraint.factor(variable);
    if (factor != 0) constraint = combine(1, constraint, -factor * equation.factor(variable), equation);
  }
  return true;
}

int last_variable(std::span<const Constraint> constraints) {
  int last = -1;
  for (const Constraint& constraint : constraints) {
    if (!constraint.terms.empty()) last = std::max(last, constraint.terms.back().variable);
  }
  return last;
}

// The periods after which the variable's factor divides all others in its constraints. One equation is enough.
std::optional<Point> periods_for(std::span<const Constraint> constraints, int variable, int rank, Index most_classes) {
  const auto equation = std::ranges::find_if(
      constraints, [&](const Constraint& each) { return each.equality && each.factor(variable) != 0; });
  if (equation != constraints.end()) constraints = {equation, 1};

  Point periods;
  periods.fill(1);
  Index classes = 1;
  for (const Constraint& constraint : constraints) {
    const Index divisor = std::abs(constraint.factor(variable));
    if (divisor == 0) continue;
    for (const auto& [other, factor] : constraint.terms) {
      const Index period = divisor / std::gcd(divisor, factor);
      if (period == 1) continue;
      if (other >= rank) return std::nullopt;  // Its classes would share cells.
      const Index growth = period / std::gcd(period, periods[other]);
      if (growth > most_classes / classes) return std::nullopt;
      periods[other] *= growth;
      classes *= growth;
    }
  }
  return classes > 1 ? std::optional(periods) : std::nullopt;
}

}  // namespace

void eliminate_existentials(std::vector<Constraint>& constraints, const Intervals& intervals, int rank) {
  for (int variable = last_variable(constraints); variable >= rank; --variable) {
    const auto uses = [&](const Constraint& constraint) { return constraint.factor(variable) != 0; };
    if (std::ranges::any_of(constraints, uses) && !eliminate_by_equation(constraints, intervals, variable))
      eliminate_if_exact(constraints, intervals, variable);
  }
}

bool has_existentials(std::span<const Constraint> constraints, int rank) { return last_variable(constraints) >= rank; }

void simplify(std::vector<Constraint>& constraints, const Intervals& intervals) {
  const auto is_fixed = [&](const Constraint::Term& term) {
    return intervals[term.variable].lo == intervals[term.variable].hi;
  };
  for (Constraint& constraint : constraints) {
    Index divisor = 0;
    for (const Constraint::Term& term : constraint.terms) {
      if (is_fixed(term)) {
        constraint.constant += term.factor * intervals[term.variable].lo;
      } else {
        divisor = std::gcd(divisor, term.factor);
      }
    }
    std::erase_if(constraint.terms, is_fixed);
    if (divisor <= 1) continue;
    if (constraint.equality && constraint.constant % divisor != 0) {
      constraint = {.constant = -1};
      continue;
    }
    for (Constraint::Term& term : constraint.terms) term.factor /= divisor;
    constraint.constant = floor_div(constraint.constant, divisor);
  }
  std::erase_if(constraints, [&](const Constraint& constraint) { return constraint.implied_by(intervals); });
}

std::optional<Point> periods_of(std::span<const Constraint> constraints, int rank, Index most_classes) {
  for (int variable = last_variable(constraints); variable >= rank; --variable) {
    if (const auto periods = periods_for(constraints, variable, rank, most_classes)) return periods;
  }
  return std::nullopt;
}

}  // namespace cnc
