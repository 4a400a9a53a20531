#include "sets/relation.hpp"

#include <stdexcept>

#include "model/errors.hpp"
#include "sets/existentials.hpp"
#include "sets/scan.hpp"

namespace cnc {
namespace {

bool load_box(const Box& box, Interval*& next) {
  for (int axis = 0; axis < box.rank; ++axis, ++next) {
    *next = {std::max(next->lo, box.lo[axis]), std::min(next->hi, box.hi[axis])};
    if (next->lo > next->hi) return false;
  }
  return true;
}

void store_box(const Interval*& next, Box& box) {
  for (int axis = 0; axis < box.rank; ++axis, ++next) {
    box.lo[axis] = next->lo;
    box.hi[axis] = next->hi;
  }
}

void store_boxes(const Intervals& intervals, Box& cells, Box& writer, Box& reader) {
  const Interval* next = intervals.data();
  for (Box* box : {&cells, &writer, &reader}) store_box(next, *box);
}

}  // namespace

Index constant_part(const AffineRow& row, std::span<const Index> sizes) {
  Constraint sum{.constant = row.back()};
  const auto factors = std::span(row).last(sizes.size() + 1);
  for (std::size_t size = 0; size < sizes.size(); ++size)
    sum = combine(1, sum, factors[size], {.constant = sizes[size]});
  return sum.constant;
}

void bound_variable(Polytope& polytope, int variable, Interval interval, std::size_t sizes) {
  for (const auto& [sign, limit] : {std::pair<Index, Index>{1, interval.lo}, {-1, interval.hi}}) {
    AffineRow& row = polytope.inequalities.emplace_back(polytope.variables + sizes + 1);
    row[variable] = sign;
    row.back() = -sign * limit;
  }
}

Relation::Relation(std::initializer_list<Part> parts, const Ends& bounds, std::span<const Index> sizes)
    : bounds_(bounds), variables_(bounds.cells.rank + bounds.writer.rank + bounds.reader.rank) {
  for (const Part& part : parts) add(part, sizes);
  // A variable's bounds come before those of the variables that depend on it.
  std::ranges::sort(constraints_, [](const Constraint& a, const Constraint& b) {
    return std::tie(a.terms.back().variable, a) < std::tie(b.terms.back().variable, b);
  });
  constraints_.erase(std::unique(constraints_.begin(), constraints_.end()), constraints_.end());

  initial_.assign(variables_, {-unbounded, unbounded});
  Intervals intervals;
  possible_ = possible_ && load(bounds.cells, bounds.writer, bounds.reader, intervals);
  if (!possible_) return;
  initial_.assign(intervals.begin(), intervals.begin() + variables_);
  store_boxes(intervals, bounds_.cells, bounds_.writer, bounds_.reader);
  for (const Interval& interval : initial_) {
    if (interval.lo < -largest_coordinate || interval.hi > largest_coordinate) {
      throw std::overflow_error("an index is too large");
    }
  }
  std::erase_if(constraints_, [&](const Constraint& constraint) { return constraint.implied_by(intervals); });
  solve_for_points();
}

void Relation::add(const Part& part, std::span<const Index> sizes) {
  const int cells = bounds_.cells.rank;
  std::vector<int> renumbered;
  const auto take = [&](int first, int count) {
    for (int offset = 0; offset < count; ++offset) renumbered.push_back(first + offset);
  };
  take(0, cells);
  if (part.role == Role::write) take(cells, bounds_.writer.rank);
  if (part.role == Role::read) take(cells + bounds_.writer.rank, bounds_.reader.rank);
  const int existentials = part.polytope->variables - static_cast<int>(renumbered.size());
  take(variables_, existentials);
  variables_ += existentials;
  if (variables_ > max_variables) throw RunError("a dependence has too many divisions");

  for (const bool equality : {true, false}) {
    for (const AffineRow& row : equality ? part.polytope->equalities : part.polytope->inequalities) {
      Constraint constraint{{}, constant_part(row, sizes), equality};
      for (std::size_t column = 0; column < renumbered.size(); ++column) {
        if (row[column] != 0) constraint.terms.push_back({renumbered[column], row[column]});
      }
      if (constraint.terms.empty()) {
        possible_ = possible_ && (equality ? constraint.constant == 0 : constraint.constant >= 0);
      } else {
        constraints_.push_back(std::move(constraint));
      }
    }
  }
}

void Relation::solve_for_points() {
  unsolved_ = constraints_;
  for (int variable = variables_ - 1; variable >= bounds_.cells.rank; --variable) {
    const auto found = std::ranges::find_if(unsolved_, [&](const Constraint& constraint) {
      return constraint.equality && std::abs(constraint.factor(variable)) == 1;
    });
    if (found == unsolved_.end()) continue;
    // NOLINTNEXTLINE(performance-unnecessary-copy-initialization): substituting overwrites the original.
    const Constraint equation = *found;
    solved_.push_back({variable, {.terms = {{variable, 1}}}});
    const auto substitute = [&](Constraint& constraint) {
      constraint = combine(1, constraint, -constraint.factor(variable) * equation.factor(variable), equation);
    };
    std::ranges::for_each(unsolved_, substitute);
    std::ranges::for_each(solved_, substitute, &Solved::value);
  }
  std::ranges::sort(unsolved_);
  unsolved_.erase(std::unique(unsolved_.begin(), unsolved_.end()), unsolved_.end());
}

bool Relation::load(const Box& cells, const Box& writer, const Box& reader, Intervals& intervals) const {
  if (!possible_) return false;
  std::ranges::copy(initial_, intervals.begin());
  Interval* next = intervals.data();
  return load_box(cells, next) && load_box(writer, next) && load_box(reader, next) &&
         propagate(constraints_, intervals);
}

bool Relation::narrow(Box& cells, Box& writer, Box& reader) const {
  Intervals intervals;
  if (!load(cells, writer, reader, intervals)) return false;
  store_boxes(intervals, cells, writer, reader);
  return true;
}

bool Relation::narrow(Box& cells) const {
  Intervals intervals;
  if (!load(cells, bounds_.writer, bounds_.reader, intervals)) return false;
  const Interval* next = intervals.data();
  store_box(next, cells);
  return true;
}

std::optional<Relation> Relation::within(const Ends& ends) const {
  Intervals intervals;
  if (!load(ends.cells, ends.writer, ends.reader, intervals)) return std::nullopt;
  Relation part = *this;
  part.initial_.assign(intervals.begin(), intervals.begin() + variables_);
  store_boxes(intervals, part.bounds_.cells, part.bounds_.writer, part.bounds_.reader);
  return part;
}

Polytope Relation::cell_polytope(std::size_t sizes) const {
  Intervals intervals;
  std::ranges::copy(initial_, intervals.begin());
  std::vector<Constraint> constraints = constraints_;
  eliminate_existentials(constraints, intervals, bounds_.cells.rank);
  Polytope polytope{.variables = has_existentials(constraints, bounds_.cells.rank) ? variables_ : bounds_.cells.rank};
  for (const Constraint& constraint : constraints) {
    AffineRow& row = (constraint.equality ? polytope.equalities : polytope.inequalities)
                         .emplace_back(polytope.variables + sizes + 1);
    for (const auto [variable, factor] : constraint.terms) row[variable] = factor;
    row.back() = constraint.constant;
  }
  for (int variable = 0; variable < polytope.variables; ++variable)
    bound_variable(polytope, variable, intervals[variable], sizes);
  return polytope;
}

void Relation::scan(const Box& cells, const Box& writer, const Box& reader, const BoxVisitor& visit) const {
  scan_strided(cells, writer, reader, [&](const StridedBox& part) { for_each_dense(part, visit); });
}

void Relation::scan_strided(const Box& cells, const Box& writer, const Box& reader, const StridedVisitor& visit) const {
  Intervals intervals;
  if (!load(cells, writer, reader, intervals)) return;
  std::vector<Constraint> binding;
  for (const Constraint& constraint : unsolved_) {
    if (!constraint.implied_by(intervals)) binding.push_back(constraint);
  }
  for (const auto& [variable, value] : solved_) {
    const Interval reach = value.range(intervals);
    if (reach.lo < intervals[variable].lo)
      binding.push_back(combine(1, value, -1, {.constant = intervals[variable].lo}));
    if (reach.hi > intervals[variable].hi)
      binding.push_back(combine(-1, value, 1, {.constant = intervals[variable].hi}));
  }
  scan_solutions(std::move(binding), intervals, cells.rank, visit);
}

std::vector<Relation> relations_of(const Region& region, int rank, std::span<const Index> sizes) {
  std::vector<Relation> pieces;
  for (const Polytope& polytope : region) {
    Relation piece({{&polytope, Relation::Role::cells}}, {everything(rank), {}, {}}, sizes);
    if (piece.possible()) pieces.push_back(std::move(piece));
  }
  return pieces;
}

}  // namespace cnc
