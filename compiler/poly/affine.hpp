// Affine maps as integer matrices, for the linear algebra that needs no solver.
#pragma once

#include <optional>
#include <vector>

#include "model/plan.hpp"
#include "poly/isl.hpp"

namespace cncc::poly {

using cnc::AffineRow;
using cnc::Index;

// Throws std::overflow_error for a value that is not a 64-bit integer.
Index to_index(const isl::val& value);

// A map from `variables` variables and the sizes.
struct AffineMap {
  int variables = 0;
  int sizes = 0;
  std::vector<AffineRow> rows;

  bool operator==(const AffineMap&) const = default;

  static AffineMap identity(int variables, int sizes);

  // Of the linear part.
  [[nodiscard]] int rank() const;
  [[nodiscard]] bool injective() const { return rank() == variables; }

  // If the linear part is square and unimodular.
  [[nodiscard]] std::optional<AffineMap> inverse() const;

  // x -> (*this)(inner(x))
  [[nodiscard]] AffineMap after(const AffineMap& inner) const;

  // The sum of the rows, each times its weight.
  [[nodiscard]] AffineRow combine(const std::vector<Index>& weights) const;
};

// None for a form that divides, or that has several pieces.
std::optional<AffineRow> to_row(const isl::aff& form);
std::optional<AffineRow> to_row(const isl::pw_aff& form);
std::optional<AffineMap> to_affine_map(const isl::multi_aff& forms);

// `domain` is the set space of the variables.
isl::aff to_aff(const isl::space& domain, const AffineRow& row);
isl::multi_aff to_multi_aff(const isl::space& domain, const AffineMap& map);

}  // namespace cncc::poly
