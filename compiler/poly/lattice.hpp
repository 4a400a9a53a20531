// Modular storage mappings, their proof, and the integer-vector arithmetic that the searches for them share.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "poly/isl.hpp"

namespace cncc::poly {

using IntegerVector = std::vector<std::int64_t>;

// One index of a folded buffer: (coefficients . x) mod modulus.
struct MappingRow {
  IntegerVector coefficients;
  std::optional<isl::aff> modulus;  // Affine in the parameters alone. With none, the index does not wrap.
};

// x -> (M x) mod b. Values share a cell when their difference lies in its kernel, which is a lattice.
using ModularMapping = std::vector<MappingRow>;

// True only if no conflict difference lies in the mapping's kernel, whatever the parameters. isl cannot take `mod` of
// a parameter, so each row must keep |m . d| < b for the differences d that the rows before it leave at zero.
bool proves_apart(const ModularMapping& mapping, isl::set conflicts);

// x -> coefficients . x + constant. Missing coefficients are zero.
isl::aff linear_form(const isl::space& space, const IntegerVector& coefficients, std::int64_t constant = 0);

// The same for x[axis] + constant.
isl::aff coordinate_form(const isl::space& space, int axis, std::int64_t constant = 0);

// x -> (forms[0](x), forms[1](x), ...)
isl::multi_aff tuple_of_forms(const isl::space& space, const std::vector<isl::aff>& forms);

// The points of `set` at which coefficients . x is zero.
isl::set orthogonal_part(const isl::set& set, const IntegerVector& coefficients);

// The point with the least largest magnitude, then the least sum of magnitudes, then the least magnitudes and the
// positive signs from the left. None if the set, which has no parameters, is empty.
std::optional<IntegerVector> shortest_vector(const isl::set& set);

}  // namespace cncc::poly
