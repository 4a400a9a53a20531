#include "poly/export.hpp"

#include <isl/mat.h>

#include <algorithm>
#include <memory>
#include <utility>

namespace cncc::poly {
namespace {

using cnc::Expr;
using Op = Expr::Op;

class SumBuilder {
 public:
  void add(Index coefficient, const Expr& term) {
    if (coefficient != 0) (coefficient > 0 ? added_ : subtracted_).push_back(scaled(std::abs(coefficient), term));
  }

  // Positive terms come first, as people write them.
  Expr finish(Index constant) {
    if (added_.empty() && (constant != 0 || subtracted_.empty())) {
      added_.push_back(Expr::constant(std::exchange(constant, 0)));
    }
    add(constant, Expr::constant(1));
    std::optional<Expr> sum;
    for (Expr& term : added_) sum = sum ? Expr{Op::add, 0, {*sum, term}} : term;
    for (Expr& term : subtracted_) sum = sum ? Expr{Op::subtract, 0, {*sum, term}} : Expr{Op::scale, -1, {term}};
    return sum.value_or(Expr::constant(0));
  }

 private:
  static Expr scaled(Index factor, const Expr& term) {
    if (term.op == Op::constant) return Expr::constant(factor * term.value);
    return factor == 1 ? term : Expr{Op::scale, factor, {term}};
  }

  std::vector<Expr> added_;
  std::vector<Expr> subtracted_;
};

std::vector<AffineRow> matrix_rows(isl::ctx context, isl_mat* owned) {
  const std::unique_ptr<isl_mat, isl_mat* (*)(isl_mat*)> matrix(owned, isl_mat_free);
  if (!matrix) isl::exception::throw_last_error(context);
  std::vector<AffineRow> rows(isl_mat_rows(owned), AffineRow(isl_mat_cols(owned)));
  for (int r = 0; r < std::ssize(rows); ++r) {
    for (int column = 0; column < std::ssize(rows[r]); ++column) {
      rows[r][column] = to_index(detail::wrap(context, isl_mat_get_element_val(owned, r, column)));
    }
  }
  return rows;
}

cnc::Polytope stated_constraints(const isl::basic_set& piece) {
  const auto rows = [&](auto matrix_of) {
    return matrix_rows(piece.ctx(), matrix_of(piece.get(), isl_dim_set, isl_dim_div, isl_dim_param, isl_dim_cst));
  };
  return {ask(isl_basic_set_dim, piece, isl_dim_set) + ask(isl_basic_set_dim, piece, isl_dim_div),
          rows(isl_basic_set_equalities_matrix), rows(isl_basic_set_inequalities_matrix)};
}

// The terms with positive coefficients go to the right, and the others to the left.
Expr comparison(Op op, const AffineRow& row, const std::vector<Expr>& terms) {
  SumBuilder left;
  SumBuilder right;
  for (std::size_t column = 0; column < terms.size(); ++column) {
    (row[column] < 0 ? left : right).add(std::abs(row[column]), terms[column]);
  }
  return {op, 0, {left.finish(std::max<Index>(-row.back(), 0)), right.finish(std::max<Index>(row.back(), 0))}};
}

Expr piece_condition(const isl::basic_set& piece) {
  std::vector<Expr> terms;
  const auto add_terms = [&](isl_dim_type type, auto term) {
    for (int position = 0; position < ask(isl_basic_set_dim, piece, type); ++position) terms.push_back(term(position));
  };
  add_terms(isl_dim_set, [](int position) { return Expr{Op::variable, position, {}}; });
  add_terms(isl_dim_div, [&](int position) { return to_expr(ask(isl_basic_set_get_div, piece, position)); });
  add_terms(isl_dim_param, [](int position) { return Expr{Op::size, position, {}}; });

  const cnc::Polytope polytope = stated_constraints(piece);
  Expr all = Expr::always();
  for (const AffineRow& row : polytope.equalities) all.operands.push_back(comparison(Op::equal, row, terms));
  for (const AffineRow& row : polytope.inequalities) all.operands.push_back(comparison(Op::less_equal, row, terms));
  return all.operands.size() == 1 ? all.operands[0] : all;
}

}  // namespace

Expr to_expr(const isl::aff& form) {
  const isl::val denominator = ask(isl_aff_get_denominator_val, form);
  const auto coefficient = [&](isl_dim_type type, int position) {
    return to_index(ask(isl_aff_get_coefficient_val, form, type, position).mul(denominator));
  };
  SumBuilder sum;
  for (int position = 0; position < ask(isl_aff_dim, form, isl_dim_in); ++position) {
    sum.add(coefficient(isl_dim_in, position), {Op::variable, position, {}});
  }
  for (int position = 0; position < ask(isl_aff_dim, form, isl_dim_param); ++position) {
    sum.add(coefficient(isl_dim_param, position), {Op::size, position, {}});
  }
  for (int position = 0; position < ask(isl_aff_dim, form, isl_dim_div); ++position) {
    const Index factor = coefficient(isl_dim_div, position);
    if (factor != 0) sum.add(factor, to_expr(ask(isl_aff_get_div, form, position)));
  }
  const Expr numerator = sum.finish(to_index(form.constant_val().mul(denominator)));
  return denominator.is_one() ? numerator : Expr{Op::floor_div, to_index(denominator), {numerator}};
}

Expr to_expr(const isl::set& condition) {
  Expr any{Op::any, 0, {}};
  for (const isl::basic_set& piece : convex_pieces(condition)) any.operands.push_back(piece_condition(piece));
  return any.operands.size() == 1 ? any.operands[0] : any;
}

Expr to_expr(const AffineRow& row, int variables) {
  SumBuilder sum;
  for (int column = 0; column + 1 < std::ssize(row); ++column) {
    sum.add(row[column], column < variables ? Expr{Op::variable, column, {}} : Expr{Op::size, column - variables, {}});
  }
  return sum.finish(row.back());
}

std::vector<isl::basic_set> convex_pieces(const isl::set& set) {
  std::vector<isl::basic_set> pieces;
  call(isl_set_compute_divs, set).foreach_basic_set([&](const isl::basic_set& piece) { pieces.push_back(piece); });
  return pieces;
}

cnc::Polytope to_polytope(const isl::basic_set& piece) {
  cnc::Polytope polytope = stated_constraints(piece);
  const int dimensions = ask(isl_basic_set_dim, piece, isl_dim_set);
  for (int quotient = dimensions; quotient < polytope.variables; ++quotient) {
    const isl::aff fraction = ask(isl_basic_set_get_div, piece, quotient - dimensions);
    const isl::val divisor = ask(isl_aff_get_denominator_val, fraction);
    AffineRow remainder;
    for (const isl_dim_type type : {isl_dim_in, isl_dim_div, isl_dim_param}) {
      for (int position = 0; position < ask(isl_aff_dim, fraction, type); ++position) {
        remainder.push_back(to_index(ask(isl_aff_get_coefficient_val, fraction, type, position).mul(divisor)));
      }
    }
    remainder.push_back(to_index(fraction.constant_val().mul(divisor)));
    remainder[quotient] -= to_index(divisor);
    AffineRow slack = remainder;
    std::ranges::transform(slack, slack.begin(), std::negate{});
    slack.back() += to_index(divisor) - 1;
    for (const AffineRow& row : {remainder, slack}) {
      if (std::ranges::count(polytope.inequalities, row) == 0) polytope.inequalities.push_back(row);
    }
  }
  return polytope;
}

isl::basic_set shadow(const isl::basic_set& piece, int first, int count) {
  const isl::basic_set rest =
      call(isl_basic_set_remove_dims, call(isl_basic_set_remove_divs, piece), isl_dim_set, first, count);
  return call(isl_basic_set_insert_dims, call(isl_basic_set_remove_divs, rest), isl_dim_set, first, count);
}

bool has_quotients(const isl::basic_set& piece) { return ask(isl_basic_set_dim, piece, isl_dim_div) > 0; }

std::optional<std::vector<Index>> only_point(const isl::set& set) {
  const isl::set hull = set.affine_hull();
  std::vector<Index> point;
  for (int position = 0; position < static_cast<int>(set.tuple_dim()); ++position) {
    const isl::val value = ask(isl_set_plain_get_val_if_fixed, hull, isl_dim_set, position);
    if (!value.is_int()) return std::nullopt;
    point.push_back(to_index(value));
  }
  return point;
}

}  // namespace cncc::poly
