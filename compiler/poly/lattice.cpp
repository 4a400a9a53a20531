#include "poly/lattice.hpp"

namespace cncc::poly {

isl::aff linear_form(const isl::space& space, const IntegerVector& coefficients, std::int64_t constant) {
  isl::aff form = space.zero_aff_on_domain().add_constant(constant);
  for (int axis = 0; const std::int64_t coefficient : coefficients) {
    form = call(isl_aff_set_coefficient_val, form, isl_dim_in, axis++, isl::val(space.ctx(), coefficient));
  }
  return form;
}

isl::aff coordinate_form(const isl::space& space, int axis, std::int64_t constant) {
  return call(isl_aff_set_coefficient_si, linear_form(space, {}, constant), isl_dim_in, axis, 1);
}

isl::multi_aff tuple_of_forms(const isl::space& space, const std::vector<isl::aff>& forms) {
  isl::multi_aff tuple = space.add_unnamed_tuple(forms.size()).zero_multi_aff();
  for (int position = 0; const isl::aff& form : forms) tuple = tuple.set_at(position++, form);
  return tuple;
}

isl::set orthogonal_part(const isl::set& set, const IntegerVector& coefficients) {
  return set.intersect(call(isl_aff_zero_basic_set, linear_form(set.space(), coefficients)));
}

bool proves_apart(const ModularMapping& mapping, isl::set conflicts) {
  for (const MappingRow& row : mapping) {
    if (row.modulus) {
      const isl::pw_aff index = linear_form(conflicts.space(), row.coefficients);
      const isl::pw_aff modulus = row.modulus->insert_domain(conflicts.space());
      if (!conflicts.is_disjoint(index.ge_set(modulus).unite(index.neg().ge_set(modulus)))) return false;
    }
    conflicts = orthogonal_part(conflicts, row.coefficients);
  }
  return conflicts.is_empty();
}

std::optional<IntegerVector> shortest_vector(const isl::set& set) {
  // Lift x to (largest, sum, magnitudes, -x), whose lexicographic minimum is the order wanted.
  const int count = static_cast<int>(set.tuple_dim());
  const int first_magnitude = 2;
  const int first_negated = first_magnitude + count;
  isl::set lifted = call(isl_set_insert_dims, call(isl_set_neg, set), isl_dim_set, 0, first_negated);
  const isl::space space = lifted.space();
  const isl::aff largest = coordinate_form(space, 0);
  isl::aff sum = linear_form(space, {});
  isl::set norms = largest.ge_set(sum);
  for (int axis = 0; axis < count; ++axis) {
    const isl::aff magnitude = coordinate_form(space, first_magnitude + axis);
    const isl::aff negated = coordinate_form(space, first_negated + axis);
    norms = norms.intersect(magnitude.ge_set(negated))
                .intersect(magnitude.ge_set(negated.neg()))
                .intersect(largest.ge_set(magnitude));
    sum = sum.add(magnitude);
  }
  lifted = lifted.intersect(norms.intersect(coordinate_form(space, 1).eq_set(sum))).lexmin();
  if (lifted.is_empty()) return std::nullopt;

  const isl::multi_val least = lifted.sample_point().multi_val();
  IntegerVector vector(count);
  for (int axis = 0; axis < count; ++axis) vector[axis] = -least.at(first_negated + axis).num_si();
  return vector;
}

}  // namespace cncc::poly
