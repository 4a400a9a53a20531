#include "model/expression.hpp"

#include <algorithm>
#include <stdexcept>

namespace cnc {

Index evaluate(const Expr& expr, std::span<const Index> sizes, std::span<const Index> variables) {
  const auto value_of = [&](const Expr& operand) { return evaluate(operand, sizes, variables); };
  const auto operand = [&](int position) { return value_of(expr.operands[position]); };

  Index result = 0;
  switch (expr.op) {
    case Expr::Op::constant:
      return expr.value;
    case Expr::Op::size:
      return sizes[expr.value];
    case Expr::Op::variable:
      return variables[expr.value];
    case Expr::Op::add:
      if (__builtin_add_overflow(operand(0), operand(1), &result)) break;
      return result;
    case Expr::Op::subtract:
      if (__builtin_sub_overflow(operand(0), operand(1), &result)) break;
      return result;
    case Expr::Op::scale:
      if (__builtin_mul_overflow(operand(0), expr.value, &result)) break;
      return result;
    case Expr::Op::min:
      return std::min(operand(0), operand(1));
    case Expr::Op::max:
      return std::max(operand(0), operand(1));
    case Expr::Op::floor_div:
      return floor_div(operand(0), expr.value);
    case Expr::Op::floor_mod:
      return floor_mod(operand(0), expr.value);
    case Expr::Op::less_equal:
      return operand(0) <= operand(1) ? 1 : 0;
    case Expr::Op::equal:
      return operand(0) == operand(1) ? 1 : 0;
    case Expr::Op::all:
      return std::ranges::all_of(expr.operands, value_of) ? 1 : 0;
    case Expr::Op::any:
      return std::ranges::any_of(expr.operands, value_of) ? 1 : 0;
    case Expr::Op::negation:
      return operand(0) == 0 ? 1 : 0;
  }
  throw std::overflow_error("index arithmetic overflows 64 bits");
}

}  // namespace cnc
