// Builds expressions with constants folded and like terms collected. Each function may throw std::overflow_error.
#pragma once

#include <span>
#include <utility>
#include <vector>

#include "ir/graph.hpp"

namespace cncc::ir {

// constant + the sum of coefficient * term. No term is a constant, a sum or a multiple, and no coefficient is 0.
struct Linear {
  std::vector<std::pair<Expr, Index>> terms;
  Index constant = 0;
};

Linear linear(const Expr& expr);

inline Expr size(int number) { return {Expr::Op::size, number, {}}; }
inline Expr variable(int number) { return {Expr::Op::variable, number, {}}; }
inline bool is_constant(const Expr& expr) { return expr.op == Expr::Op::constant; }
inline bool is_condition(const Expr& expr) { return expr.op >= Expr::Op::less_equal; }

Expr add(const Expr& a, const Expr& b);
Expr subtract(const Expr& a, const Expr& b);
Expr scale(const Expr& a, Index factor);
Expr floor_div(const Expr& a, Index divisor);
Expr floor_mod(const Expr& a, Index divisor);
Expr min(const Expr& a, const Expr& b);
Expr max(const Expr& a, const Expr& b);

Expr less_equal(Expr a, Expr b);
Expr equal(Expr a, Expr b);
Expr all(const std::vector<Expr>& conditions);
Expr any(const std::vector<Expr>& conditions);
Expr negation(Expr condition);

// Puts `sizes[n]` for each size n, and `variables[n]` for each variable. Those beyond a list's end stay as they are.
Expr substitute(const Expr& expr, std::span<const Expr> sizes, std::span<const Expr> variables = {});
Reference substitute(Reference reference, std::span<const Expr> sizes, std::span<const Expr> variables = {});

// The list of sizes with which `substitute` changes only this one.
std::vector<Expr> replacing_size(int number, const Expr& value);

// `leaf` is one size or one variable.
bool mentions(const Expr& expr, const Expr& leaf);
bool mentions_variables(const Expr& expr);

// The value of a condition, if its constants alone decide it.
std::optional<bool> plain_truth(const Expr& condition);

std::size_t node_count(const Expr& expr);

// last - first + 1, which is negative for some empty ranges.
Expr length(const Key& range);
bool is_ranged(const Reference& reference);
bool has_border(const Reference& reference);

// Whether their items, or two constant indices, show that the references never name the same item.
bool are_plainly_apart(const Reference& a, const Reference& b);

}  // namespace cncc::ir
