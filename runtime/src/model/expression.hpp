// Quasi-affine expressions and conditions. The compiler builds them; programs evaluate those over sizes.
#pragma once

#include <span>
#include <vector>

#include "cnc/types.hpp"

namespace cnc {

struct Expr {
  enum class Op {
    constant,  // `value`.
    size,      // The size numbered `value`.
    variable,  // The tag variable numbered `value`.
    add,       // Two operands, as have the next three.
    subtract,
    min,
    max,
    scale,       // One operand, times `value`.
    floor_div,   // One operand, over `value` > 0.
    floor_mod,   // One operand, modulo `value` > 0.
    less_equal,  // Conditions start here. Two operands, as has the next.
    equal,
    all,  // Any number of conditions: true if none.
    any,
    negation,
  };

  Op op = Op::constant;
  Index value = 0;
  std::vector<Expr> operands;

  bool operator==(const Expr&) const = default;

  static Expr constant(Index value) { return {Op::constant, value, {}}; }
  static Expr always() { return {Op::all, 0, {}}; }
};

// A condition gives 0 or 1. Throws std::overflow_error where 64 bits do not suffice.
Index evaluate(const Expr& expr, std::span<const Index> sizes, std::span<const Index> variables = {});

}  // namespace cnc
