#include "poly/affine.hpp"

#include <algorithm>
#include <limits>
#include <stdexcept>

namespace cncc::poly {
namespace {

void add_multiple(AffineRow& row, Index factor, const AffineRow& other) {
  for (std::size_t column = 0; column < row.size(); ++column) {
    Index term = 0;
    if (__builtin_mul_overflow(factor, other[column], &term) ||
        __builtin_add_overflow(row[column], term, &row[column])) {
      throw std::overflow_error("a coefficient does not fit in 64 bits");
    }
  }
}

// Brings the first `columns` columns to echelon form by unimodular row operations, and returns their rank.
int make_echelon(std::vector<AffineRow>& rows, int columns) {
  std::size_t pivot = 0;
  for (int column = 0; column < columns && pivot < rows.size(); ++column) {
    for (std::size_t other = pivot + 1; other < rows.size(); ++other) {
      while (rows[other][column] != 0) {
        add_multiple(rows[pivot], -(rows[pivot][column] / rows[other][column]), rows[other]);
        std::swap(rows[pivot], rows[other]);
      }
    }
    if (rows[pivot][column] != 0) ++pivot;
  }
  return static_cast<int>(pivot);
}

}  // namespace

Index to_index(const isl::val& value) {
  if (!value.is_int() || value.abs().gt(std::numeric_limits<Index>::max())) {
    throw std::overflow_error("a coefficient does not fit in 64 bits");
  }
  return value.num_si();
}

AffineMap AffineMap::identity(int variables, int sizes) {
  AffineMap map{variables, sizes, std::vector(variables, AffineRow(variables + sizes + 1))};
  for (int variable = 0; variable < variables; ++variable) map.rows[variable][variable] = 1;
  return map;
}

int AffineMap::rank() const {
  std::vector<AffineRow> linear;
  linear.reserve(rows.size());
  for (const AffineRow& row : rows) linear.emplace_back(row.begin(), row.begin() + variables);
  return make_echelon(linear, variables);
}

std::optional<AffineMap> AffineMap::inverse() const {
  if (std::ssize(rows) != variables) return std::nullopt;

  // Row r says A x = y - b, with the left side's coefficients before the right side's.
  std::vector<AffineRow> system;
  for (int r = 0; r < variables; ++r) {
    AffineRow& row = system.emplace_back(rows[r].begin(), rows[r].begin() + variables);
    row.resize(2 * row.size());
    row[variables + r] = 1;
    for (int column = variables; column <= variables + sizes; ++column) row.push_back(-rows[r][column]);
  }
  if (make_echelon(system, variables) < variables) return std::nullopt;

  AffineMap result{variables, sizes, std::vector<AffineRow>(variables)};
  for (int r = variables - 1; r >= 0; --r) {
    if (std::abs(system[r][r]) != 1) return std::nullopt;
    if (system[r][r] < 0) std::ranges::transform(system[r], system[r].begin(), std::negate{});
    for (int above = 0; above < r; ++above) add_multiple(system[above], -system[above][r], system[r]);
    result.rows[r].assign(system[r].begin() + variables, system[r].end());
  }
  return result;
}

AffineMap AffineMap::after(const AffineMap& inner) const {
  AffineMap result{inner.variables, sizes, {}};
  for (const AffineRow& row : rows) {
    AffineRow rest(inner.variables);
    rest.insert(rest.end(), row.begin() + variables, row.end());
    add_multiple(result.rows.emplace_back(inner.combine(row)), 1, rest);
  }
  return result;
}

AffineRow AffineMap::combine(const std::vector<Index>& weights) const {
  AffineRow sum(variables + sizes + 1);
  for (std::size_t r = 0; r < rows.size(); ++r) add_multiple(sum, weights[r], rows[r]);
  return sum;
}

std::optional<AffineRow> to_row(const isl::aff& form) {
  if (form.involves_locals() || !ask(isl_aff_get_denominator_val, form).is_one()) return std::nullopt;
  AffineRow row;
  for (const isl_dim_type type : {isl_dim_in, isl_dim_param}) {
    for (int position = 0; position < ask(isl_aff_dim, form, type); ++position) {
      row.push_back(to_index(ask(isl_aff_get_coefficient_val, form, type, position)));
    }
  }
  row.push_back(to_index(form.constant_val()));
  return row;
}

std::optional<AffineRow> to_row(const isl::pw_aff& form) {
  return form.isa_aff() ? to_row(form.as_aff()) : std::nullopt;
}

std::optional<AffineMap> to_affine_map(const isl::multi_aff& forms) {
  AffineMap map{ask(isl_multi_aff_dim, forms, isl_dim_in), ask(isl_multi_aff_dim, forms, isl_dim_param), {}};
  for (int r = 0; r < static_cast<int>(forms.size()); ++r) {
    const std::optional<AffineRow> row = to_row(forms.at(r));
    if (!row) return std::nullopt;
    map.rows.push_back(*row);
  }
  return map;
}

isl::aff to_aff(const isl::space& domain, const AffineRow& row) {
  isl::aff form = domain.zero_aff_on_domain();
  auto coefficient = row.begin();
  for (const isl_dim_type type : {isl_dim_set, isl_dim_param}) {
    for (int position = 0; position < ask(isl_space_dim, domain, type); ++position, ++coefficient) {
      if (*coefficient == 0) continue;
      form = call(isl_aff_set_coefficient_val, form, type == isl_dim_set ? isl_dim_in : type, position,
                  isl::val(domain.ctx(), *coefficient));
    }
  }
  return form.add_constant(row.back());
}

isl::multi_aff to_multi_aff(const isl::space& domain, const AffineMap& map) {
  isl::multi_aff forms = isl::multi_aff::zero(domain.add_unnamed_tuple(map.rows.size()));
  for (int r = 0; r < std::ssize(map.rows); ++r) forms = forms.set_at(r, to_aff(domain, map.rows[r]));
  return forms;
}

}  // namespace cncc::poly
