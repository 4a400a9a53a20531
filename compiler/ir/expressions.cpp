#include "ir/expressions.hpp"

#include <algorithm>
#include <limits>
#include <stdexcept>

namespace cncc::ir {
namespace {

using Op = Expr::Op;

// sum + a * b. The lowest integer is refused too, so that every result can be negated.
Index multiply_add(Index a, Index b, Index sum) {
  Index result = 0;
  if (__builtin_mul_overflow(a, b, &result) || __builtin_add_overflow(result, sum, &result) ||
      result == std::numeric_limits<Index>::min()) {
    throw std::overflow_error("index arithmetic overflows 64 bits");
  }
  return result;
}

Expr node(Op op, Expr a, Expr b) {
  Expr result{op, 0, {}};
  result.operands.push_back(std::move(a));
  result.operands.push_back(std::move(b));
  return result;
}

void collect_terms(const Expr& expr, Index factor, Linear& sum) {
  if (expr.op == Op::constant) {
    sum.constant = multiply_add(expr.value, factor, sum.constant);
  } else if (expr.op == Op::add || expr.op == Op::subtract) {
    collect_terms(expr.operands[0], factor, sum);
    collect_terms(expr.operands[1], expr.op == Op::add ? factor : -factor, sum);
  } else if (expr.op == Op::scale) {
    collect_terms(expr.operands[0], multiply_add(expr.value, factor, 0), sum);
  } else {
    auto like = std::ranges::find(sum.terms, expr, &std::pair<Expr, Index>::first);
    if (like == sum.terms.end()) like = sum.terms.emplace(like, expr, 0);
    like->second = multiply_add(factor, 1, like->second);
    if (like->second == 0) sum.terms.erase(like);
  }
}

Expr multiple(const Expr& term, Index factor) {
  if (is_constant(term)) return Expr::constant(factor);
  return factor == 1 ? term : Expr{Op::scale, factor, {term}};
}

// a * x + b * y, with the terms in their first order, except that a positive one leads.
Expr combine(const Expr& x, Index a, const Expr& y, Index b) {
  Linear sum;
  collect_terms(x, a, sum);
  collect_terms(y, b, sum);
  auto& terms = sum.terms;
  if (terms.empty()) return Expr::constant(sum.constant);
  if (sum.constant != 0) terms.emplace_back(Expr::constant(1), sum.constant);
  const auto positive = std::ranges::find_if(terms, [](const auto& term) { return term.second > 0; });
  if (positive != terms.end()) std::rotate(terms.begin(), positive, positive + 1);

  Expr result = multiple(terms[0].first, terms[0].second);
  for (const auto& [term, factor] : std::span(terms).subspan(1)) {
    result = node(factor > 0 ? Op::add : Op::subtract, std::move(result), multiple(term, std::abs(factor)));
  }
  return result;
}

Expr junction(Op op, const std::vector<Expr>& conditions) {
  Expr result{op, 0, {}};
  for (const Expr& condition : conditions) {
    if (condition.op == op) {
      result.operands.insert(result.operands.end(), condition.operands.begin(), condition.operands.end());
    } else {
      result.operands.push_back(condition);
    }
  }
  return result.operands.size() == 1 ? result.operands[0] : result;
}

}  // namespace

Linear linear(const Expr& expr) {
  Linear sum;
  collect_terms(expr, 1, sum);
  return sum;
}

Expr add(const Expr& a, const Expr& b) { return combine(a, 1, b, 1); }
Expr subtract(const Expr& a, const Expr& b) { return combine(a, 1, b, -1); }
Expr scale(const Expr& a, Index factor) { return combine(a, factor, Expr::constant(0), 1); }

Expr floor_div(const Expr& a, Index divisor) {
  if (is_constant(a)) return Expr::constant(cnc::floor_div(a.value, divisor));
  return divisor == 1 ? a : Expr{Op::floor_div, divisor, {a}};
}

Expr floor_mod(const Expr& a, Index divisor) {
  if (is_constant(a)) return Expr::constant(cnc::floor_mod(a.value, divisor));
  return divisor == 1 ? Expr::constant(0) : Expr{Op::floor_mod, divisor, {a}};
}

Expr min(const Expr& a, const Expr& b) {
  return is_constant(a) && is_constant(b) ? Expr::constant(std::min(a.value, b.value)) : node(Op::min, a, b);
}

Expr max(const Expr& a, const Expr& b) {
  return is_constant(a) && is_constant(b) ? Expr::constant(std::max(a.value, b.value)) : node(Op::max, a, b);
}

Expr less_equal(Expr a, Expr b) { return node(Op::less_equal, std::move(a), std::move(b)); }
Expr equal(Expr a, Expr b) { return node(Op::equal, std::move(a), std::move(b)); }
Expr all(const std::vector<Expr>& conditions) { return junction(Op::all, conditions); }
Expr any(const std::vector<Expr>& conditions) { return junction(Op::any, conditions); }
Expr negation(Expr condition) { return {Op::negation, 0, {std::move(condition)}}; }

Expr substitute(const Expr& expr, std::span<const Expr> sizes, std::span<const Expr> variables) {
  if (expr.op == Op::size && expr.value < std::ssize(sizes)) return sizes[expr.value];
  if (expr.op == Op::variable && expr.value < std::ssize(variables)) return variables[expr.value];
  std::vector<Expr> operands;
  operands.reserve(expr.operands.size());
  for (const Expr& operand : expr.operands) operands.push_back(substitute(operand, sizes, variables));
  switch (expr.op) {
    case Op::add:
      return add(operands[0], operands[1]);
    case Op::subtract:
      return subtract(operands[0], operands[1]);
    case Op::scale:
      return scale(operands[0], expr.value);
    case Op::floor_div:
      return floor_div(operands[0], expr.value);
    case Op::floor_mod:
      return floor_mod(operands[0], expr.value);
    case Op::min:
      return min(operands[0], operands[1]);
    case Op::max:
      return max(operands[0], operands[1]);
    default:
      return {expr.op, expr.value, std::move(operands)};
  }
}

Reference substitute(Reference reference, std::span<const Expr> sizes, std::span<const Expr> variables) {
  for (Key& key : reference.keys) {
    key.first = substitute(key.first, sizes, variables);
    if (key.last) key.last = substitute(*key.last, sizes, variables);
    if (key.border)
      key.border = {key.border->kind, substitute(key.border->first, sizes), substitute(key.border->last, sizes)};
  }
  return reference;
}

std::vector<Expr> replacing_size(int number, const Expr& value) {
  std::vector<Expr> sizes;
  while (std::ssize(sizes) < number) sizes.push_back(size(static_cast<int>(sizes.size())));
  sizes.push_back(value);
  return sizes;
}

bool mentions(const Expr& expr, const Expr& leaf) {
  return expr == leaf || std::ranges::any_of(expr.operands, [&](const Expr& part) { return mentions(part, leaf); });
}

bool mentions_variables(const Expr& expr) {
  return expr.op == Op::variable || std::ranges::any_of(expr.operands, mentions_variables);
}

std::optional<bool> plain_truth(const Expr& condition) {
  if (condition.op == Op::less_equal || condition.op == Op::equal) {
    if (!std::ranges::all_of(condition.operands, is_constant)) return std::nullopt;
    return cnc::evaluate(condition, {}) != 0;
  }
  if (condition.op == Op::negation) {
    const std::optional<bool> inner = plain_truth(condition.operands[0]);
    return inner ? std::optional(!*inner) : std::nullopt;
  }
  const bool decisive = condition.op == Op::any;
  std::optional<bool> truth = !decisive;
  for (const Expr& operand : condition.operands) {
    const std::optional<bool> part = plain_truth(operand);
    if (part == decisive) return decisive;
    if (!part) truth.reset();
  }
  return truth;
}

std::size_t node_count(const Expr& expr) {
  std::size_t count = 1;
  for (const Expr& operand : expr.operands) count += node_count(operand);
  return count;
}

Expr length(const Key& range) {
  return add(subtract(range.last.value_or(range.first), range.first), Expr::constant(1));
}

bool are_plainly_apart(const Reference& a, const Reference& b) {
  const auto may_meet = [](const Key& x, const Key& y) {
    if (x.border || y.border) return true;
    return x.last || y.last || !is_constant(x.first) || !is_constant(y.first) || x.first.value == y.first.value;
  };
  return a.item != b.item || !std::ranges::equal(a.keys, b.keys, may_meet);
}

bool is_ranged(const Reference& reference) {
  return std::ranges::any_of(reference.keys, [](const Key& key) { return key.last.has_value(); });
}

bool has_border(const Reference& reference) {
  return std::ranges::any_of(reference.keys, [](const Key& key) { return key.border.has_value(); });
}

}  // namespace cncc::ir
