#include "poly/folding_rows.hpp"

#include <algorithm>
#include <optional>
#include <utility>

namespace cncc::poly {
namespace {

// Keeps the integer programs bounded. Useful rows have coefficients about as large as the dependence distances.
constexpr int largest_row_coefficient = 16;
constexpr int largest_size_coefficient = 256;

// Farkas' lemma: the integer (c, u, m) with c + u . sizes + m . d >= 0 all over `set`.
isl::set nonnegative_forms(const isl::set& set) {
  const isl::basic_set rational = call(isl_set_coefficients, call(isl_set_remove_divs, set)).flatten();
  // An intersection is rational only if its left side is.
  return call(isl_basic_set_universe, rational.space()).intersect(rational);
}

// The convex pieces of the lexicographically positive half, cut wherever a coordinate changes sign. A row can then
// pass between two parts of what was one piece, as 2x - y does between (1, 0) and (1, 1).
std::vector<isl::set> signed_pieces(const isl::set& conflicts) {
  const isl::space space = conflicts.space();
  const isl::aff zero = linear_form(space, {});
  isl::set leading_zeros = conflicts;
  std::vector<isl::set> orthants;
  for (int axis = 0; std::cmp_less(axis, conflicts.tuple_dim()); ++axis) {
    const isl::aff coordinate = coordinate_form(space, axis);
    std::vector<isl::set> cut{leading_zeros.intersect(coordinate.gt_set(zero))};
    for (const isl::set& orthant : orthants) {
      for (const isl::set& side : {coordinate.eq_set(zero), coordinate.gt_set(zero), coordinate.lt_set(zero)}) {
        cut.push_back(orthant.intersect(side));
      }
    }
    std::erase_if(cut, [](const isl::set& orthant) { return orthant.is_empty(); });
    orthants = std::move(cut);
    leading_zeros = leading_zeros.intersect(coordinate.eq_set(zero));
  }
  std::vector<isl::set> pieces;
  for (const isl::set& orthant : orthants) {
    orthant.coalesce().foreach_basic_set([&](const isl::basic_set& piece) { pieces.emplace_back(piece); });
  }
  return pieces;
}

// The shortest difference that is no conflict at these sizes, though folding each axis alone would keep it apart.
std::optional<IntegerVector> shortest_hole(const isl::set& conflicts, const isl::set& sizes) {
  const isl::set known = conflicts.intersect_params(sizes).project_out_all_params();
  isl::set box = known.affine_hull();
  for (int axis = 0; std::cmp_less(axis, known.tuple_dim()); ++axis) {
    const isl::val most = known.dim_max_val(axis);
    if (!most.is_int()) return std::nullopt;
    box = call(isl_set_upper_bound_val, box, isl_dim_set, axis, most);
    box = call(isl_set_lower_bound_val, box, isl_dim_set, axis, most.neg());
  }
  return shortest_vector(box.subtract(known).subtract(known.space().zero_multi_aff().as_set()));
}

// Integer programs over the unknowns (c, u, m): a row m, and a bound c + u . sizes on |m . d|.
class RowPrograms {
 public:
  RowPrograms(const isl::set& conflicts, const FoldProblem& problem)
      // With zero in it, the bound is not negative even at the sizes that have no conflict.
      : differences_(conflicts.unite(conflicts.space().zero_multi_aff().as_set().intersect_params(problem.sizes))),
        size_count_(ask(isl_set_dim, differences_, isl_dim_param)),
        axis_count_(static_cast<int>(differences_.tuple_dim())),
        bounded_(nonnegative_forms(differences_)),  // The set is symmetric, so one side bounds both.
        unknowns_(bounded_.space()) {
    const isl::point typical =
        call(isl_set_align_params, problem.typical_sizes, differences_.space().params()).sample_point();
    for (int size = 0; size < size_count_; ++size) {
      typical_.push_back(ask(isl_point_get_coordinate_val, typical, isl_dim_param, size).num_si());
    }
    for (int unknown = 1; unknown <= size_count_ + axis_count_; ++unknown) {
      const int limit = unknown <= size_count_ ? largest_size_coefficient : largest_row_coefficient;
      bounded_ = call(isl_set_lower_bound_si, bounded_, isl_dim_set, unknown, -limit);
      bounded_ = call(isl_set_upper_bound_si, bounded_, isl_dim_set, unknown, limit);
    }
  }

  [[nodiscard]] const isl::set& bounded() const { return bounded_; }

  // The unknowns whose row is this coordinate.
  [[nodiscard]] isl::set along(int axis) const {
    isl::set rows = bounded_;
    for (int other = 0; other < axis_count_; ++other) {
      rows = call(isl_set_fix_si, rows, isl_dim_set, 1 + size_count_ + other, other == axis ? 1 : 0);
    }
    return rows;
  }

  // The unknowns whose row is zero at this difference.
  [[nodiscard]] isl::set blind_to(IntegerVector difference) const {
    difference.insert(difference.begin(), 1 + size_count_, 0);
    return orthogonal_part(bounded_, difference);
  }

  // The unknowns whose row is positive all over `piece`, or negative all over it.
  [[nodiscard]] isl::set separating(const isl::set& piece) const {
    const isl::set forms = nonnegative_forms(call(isl_set_align_params, piece, differences_.space().params()));
    const auto at_least_one = [&](int sign) {
      std::vector<isl::aff> form(1 + size_count_, linear_form(unknowns_, {}));
      form[0] = linear_form(unknowns_, {}, -1);
      for (int axis = 0; axis < axis_count_; ++axis) {
        form.push_back(coordinate_form(unknowns_, 1 + size_count_ + axis).scale(sign));
      }
      return forms.preimage(tuple_of_forms(unknowns_, form));
    };
    return at_least_one(1).unite(at_least_one(-1));
  }

  // The row with the least modulus at the typical sizes.
  [[nodiscard]] std::optional<RowCandidate> cheapest(const isl::set& allowed) const {
    IntegerVector weights = typical_;
    weights.insert(weights.begin(), 1);
    const isl::aff bound = linear_form(unknowns_, weights);
    const isl::val least = allowed.min_val(bound);
    if (!least.is_int()) return std::nullopt;
    const isl::set best = allowed.intersect(call(isl_aff_zero_basic_set, bound.add_constant(least.neg())));
    const std::optional<IntegerVector> solution = shortest_vector(call(isl_set_project_out, best, isl_dim_set, 0, 1));
    if (!solution) return std::nullopt;
    return with_tight_modulus({solution->begin() + size_count_, solution->end()},
                              {solution->begin(), solution->begin() + size_count_});
  }

 private:
  // Farkas' lemma bounds the rational points, so take the constant term again over the integers.
  [[nodiscard]] RowCandidate with_tight_modulus(IntegerVector row, const IntegerVector& size_coefficients) const {
    isl::aff excess = linear_form(differences_.space(), row);
    isl::aff modulus = linear_form(differences_.space().params(), {});
    double typical_modulus = 0;
    for (int size = 0; size < size_count_; ++size) {
      const int coefficient = static_cast<int>(size_coefficients[size]);
      excess = call(isl_aff_set_coefficient_si, excess, isl_dim_param, size, -coefficient);
      modulus = call(isl_aff_set_coefficient_si, modulus, isl_dim_param, size, coefficient);
      typical_modulus += coefficient * static_cast<double>(typical_[size]);
    }
    const std::int64_t constant = differences_.max_val(excess).num_si() + 1;
    return {.row = {.coefficients = std::move(row), .modulus = modulus.add_constant(constant)},
            .typical_modulus = typical_modulus + static_cast<double>(constant)};
  }

  isl::set differences_;
  int size_count_;
  int axis_count_;
  isl::set bounded_;
  isl::space unknowns_;
  IntegerVector typical_;
};

}  // namespace

std::vector<RowCandidate> candidate_rows(const isl::set& conflicts, const FoldProblem& problem) {
  const RowPrograms programs(conflicts, problem);
  std::vector<RowCandidate> candidates;
  const auto propose = [&](const isl::set& allowed) {
    const std::optional<RowCandidate> candidate = programs.cheapest(allowed);
    if (!candidate) return;
    const IntegerVector& row = candidate->row.coefficients;
    const auto same_row = [&](const RowCandidate& known) { return known.row.coefficients == row; };
    if (std::ranges::none_of(candidates, same_row) && !conflicts.is_subset(orthogonal_part(conflicts, row))) {
      candidates.push_back(*candidate);
    }
  };
  for (int axis = 0; std::cmp_less(axis, conflicts.tuple_dim()); ++axis) propose(programs.along(axis));

  std::vector<isl::set> separators;
  for (const isl::set& piece : signed_pieces(conflicts)) separators.push_back(programs.separating(piece));
  for (const isl::set& separator : separators) propose(programs.bounded().intersect(separator));
  if (const std::optional<IntegerVector> hole = shortest_hole(conflicts, problem.typical_sizes)) {
    for (const isl::set& separator : separators) propose(programs.blind_to(*hole).intersect(separator));
  }

  // Separating more pieces costs a larger modulus and leaves less to later rows, so offer every step on the way. The
  // pieces taken first can rule out others: go through them from both ends.
  for (int pass = 0; pass < 2; ++pass, std::ranges::reverse(separators)) {
    isl::set allowed = programs.bounded();
    for (const isl::set& separator : separators) {
      const isl::set narrower = allowed.intersect(separator);
      if (narrower.is_empty()) continue;
      allowed = narrower;
      propose(allowed);
    }
  }
  std::ranges::stable_sort(candidates, {}, &RowCandidate::typical_modulus);
  return candidates;
}

}  // namespace cncc::poly
