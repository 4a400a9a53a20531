#include "cli/size_solver.hpp"

#include <algorithm>
#include <cmath>

namespace cnc {
namespace {

// No array is long enough to imply a larger size. Sums of a few such values are exact in a `long double`.
constexpr Index largest_inferred_size = Index{1} << 48;
constexpr int most_boxes = 50'000;

struct SizeRange {
  long double least = 0;
  long double most = 0;
};

using SizeBox = std::vector<SizeRange>;

// A linear function of the sizes plus a range. Keeping that part apart lets the N in `N+3 - N` cancel.
struct Enclosure {
  std::vector<long double> factors;
  SizeRange rest;

  void add(const Enclosure& other, long double factor) {
    for (std::size_t i = 0; i < factors.size(); ++i) factors[i] += factor * other.factors[i];
    widen(rest, other.rest, factor);
  }

  [[nodiscard]] SizeRange over(const SizeBox& box) const {
    SizeRange range = rest;
    for (std::size_t i = 0; i < factors.size(); ++i) widen(range, box[i], factors[i]);
    return range;
  }

  static void widen(SizeRange& sum, SizeRange term, long double factor) {
    sum.least += factor * (factor < 0 ? term.most : term.least);
    sum.most += factor * (factor < 0 ? term.least : term.most);
  }
};

Enclosure enclose(const Expr& expr, const SizeBox& box);

// A condition's range is 0..0 where it fails throughout the box, 1..1 where it holds, and otherwise 0..1.
SizeRange range_of(const Expr& expr, const SizeBox& box) { return enclose(expr, box).over(box); }

SizeRange truth(bool certain, bool possible) { return {certain ? 1.0L : 0.0L, possible ? 1.0L : 0.0L}; }

SizeRange nonlinear_range(const Expr& expr, const SizeBox& box) {
  using enum Expr::Op;
  if (expr.op == less_equal || expr.op == equal) {
    Enclosure difference = enclose(expr.operands[0], box);
    difference.add(enclose(expr.operands[1], box), -1);
    const auto [least, most] = difference.over(box);
    return expr.op == equal ? truth(least == 0 && most == 0, least <= 0 && most >= 0) : truth(most <= 0, least <= 0);
  }
  if (expr.operands.empty()) return truth(expr.op == all, expr.op == all);

  SizeRange range = range_of(expr.operands[0], box);
  if (expr.op == negation) return {1 - range.most, 1 - range.least};
  if (expr.op == floor_div || expr.op == floor_mod) {
    const auto divisor = static_cast<long double>(expr.value);
    const SizeRange quotient{std::floor(range.least / divisor), std::floor(range.most / divisor)};
    if (expr.op == floor_div) return quotient;
    if (quotient.least != quotient.most) return {0, divisor - 1};
    return {range.least - quotient.least * divisor, range.most - quotient.least * divisor};
  }
  const auto pick = [&](long double a, long double b) {
    return expr.op == min || expr.op == all ? std::min(a, b) : std::max(a, b);
  };
  for (const Expr& operand : std::span(expr.operands).subspan(1)) {
    const SizeRange other = range_of(operand, box);
    range = {pick(range.least, other.least), pick(range.most, other.most)};
  }
  return range;
}

Enclosure enclose(const Expr& expr, const SizeBox& box) {
  Enclosure result{std::vector<long double>(box.size()), {}};
  switch (expr.op) {
    case Expr::Op::constant:
      result.rest.least = result.rest.most = expr.value;
      break;
    case Expr::Op::size:
      result.factors[expr.value] = 1;
      break;
    case Expr::Op::add:
    case Expr::Op::subtract:
      result.add(enclose(expr.operands[0], box), 1);
      result.add(enclose(expr.operands[1], box), expr.op == Expr::Op::add ? 1 : -1);
      break;
    case Expr::Op::scale:
      result.add(enclose(expr.operands[0], box), expr.value);
      break;
    default:
      result.rest = nonlinear_range(expr, box);
  }
  return result;
}

class SizeSearch {
 public:
  enum class Outcome { found, none, gave_up };

  explicit SizeSearch(const std::vector<Expr>& conditions) : conditions_(conditions) {
    for (const Expr& condition : conditions) mentioned_.push_back(sizes_in(condition));
  }

  // When it finds a solution, `box` becomes one whose points are all solutions.
  Outcome narrow(SizeBox& box) const {
    std::vector<SizeBox> pending{box};
    for (int visited = 0; !pending.empty(); ++visited) {
      if (visited == most_boxes) return Outcome::gave_up;
      SizeBox upper = std::move(pending.back());
      pending.pop_back();
      const std::optional<std::vector<int>> open = open_sizes(upper);
      if (!open) continue;
      if (open->empty()) {
        box = upper;
        return Outcome::found;
      }
      const int size = std::ranges::max(*open, {}, [&](int i) { return upper[i].most - upper[i].least; });
      SizeBox lower = upper;
      lower[size].most = std::floor((upper[size].least + upper[size].most) / 2);
      upper[size].least = lower[size].most + 1;
      pending.push_back(std::move(upper));
      pending.push_back(std::move(lower));
    }
    return Outcome::none;
  }

 private:
  // The unfixed sizes of the undecided condition that has fewest. Nothing if some condition fails.
  [[nodiscard]] std::optional<std::vector<int>> open_sizes(const SizeBox& box) const {
    std::vector<int> fewest;
    for (std::size_t i = 0; i < conditions_.size(); ++i) {
      const SizeRange holds = range_of(conditions_[i], box);
      if (holds.most == 0) return std::nullopt;
      if (holds.least == 1) continue;
      std::vector<int> open = mentioned_[i];
      std::erase_if(open, [&](int size) { return box[size].least == box[size].most; });
      if (fewest.empty() || open.size() < fewest.size()) fewest = open;
    }
    return fewest;
  }

  const std::vector<Expr>& conditions_;
  std::vector<std::vector<int>> mentioned_;
};

}  // namespace

std::vector<int> sizes_in(const Expr& expr) {
  if (expr.op == Expr::Op::size) return {static_cast<int>(expr.value)};
  std::vector<int> sizes;
  for (const Expr& operand : expr.operands) {
    for (const int size : sizes_in(operand)) {
      if (std::ranges::count(sizes, size) == 0) sizes.push_back(size);
    }
  }
  return sizes;
}

std::optional<PartialSizes> solve_sizes(const std::vector<Expr>& conditions, const PartialSizes& known) {
  using enum SizeSearch::Outcome;
  SizeBox box;
  for (const std::optional<Index>& size : known) {
    box.push_back(
        {static_cast<long double>(size.value_or(0)), static_cast<long double>(size.value_or(largest_inferred_size))});
  }
  const SizeSearch search(conditions);
  SizeBox solutions = box;
  const SizeSearch::Outcome outcome = search.narrow(solutions);
  if (outcome == none) return std::nullopt;
  if (outcome == gave_up) return known;

  PartialSizes solved = known;
  for (std::size_t size = 0; size < known.size(); ++size) {
    const long double value = solutions[size].least;
    const auto rules_out = [&](SizeRange range) {
      SizeBox others = box;
      others[size] = range;
      return range.least > range.most || search.narrow(others) == none;
    };
    if (rules_out({box[size].least, value - 1}) && rules_out({value + 1, box[size].most})) {
      solved[size] = static_cast<Index>(value);
      box[size] = {value, value};
    }
  }
  return solved;
}

}  // namespace cnc
