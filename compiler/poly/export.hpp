// isl's objects as expressions and constraint rows, which outlive it.
#pragma once

#include <optional>
#include <vector>

#include "poly/affine.hpp"

namespace cncc::poly {

// Expr's variables are the dimensions of the domain, and its sizes the parameters.
cnc::Expr to_expr(const isl::aff& form);
cnc::Expr to_expr(const isl::set& condition);
cnc::Expr to_expr(const AffineRow& row, int variables);

// Convex pieces whose existential variables are all explicit quotients. They may overlap.
std::vector<isl::basic_set> convex_pieces(const isl::set& set);

// The quotients become variables after the dimensions, each with the two inequalities that define it.
cnc::Polytope to_polytope(const isl::basic_set& piece);

// A superset in which the `count` dimensions from `first` are free, and which has no quotients.
isl::basic_set shadow(const isl::basic_set& piece, int first, int count);

bool has_quotients(const isl::basic_set& piece);

// The one point that a set has, whatever the parameters.
std::optional<std::vector<Index>> only_point(const isl::set& set);

}  // namespace cncc::poly
