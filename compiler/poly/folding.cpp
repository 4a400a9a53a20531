#include "poly/folding.hpp"

#include <fmt/format.h>

#include <limits>

#include "poly/folding_rows.hpp"

namespace cncc::poly {
namespace {

// Branch and bound over rows. Each row is not zero on some difference that the earlier ones leave at zero, so it is
// independent of them and the depth is at most the number of coordinates.
class MappingSearch {
 public:
  explicit MappingSearch(const FoldProblem& problem)
      : problem_(problem), best_cells_(problem.wanted_cells.value_or(std::numeric_limits<double>::infinity())) {}

  void run() { extend(served_conflicts(), 1); }

  [[nodiscard]] const std::optional<ModularMapping>& best() const { return best_; }

 private:
  [[nodiscard]] isl::set served_conflicts() const { return problem_.conflicts.intersect_params(problem_.sizes); }

  void extend(const isl::set& unseparated, double cells) {
    if (unseparated.is_empty()) {
      if (proves_apart(rows_, served_conflicts())) {
        best_ = rows_;
        best_cells_ = cells;
      }
      return;
    }
    for (const RowCandidate& candidate : candidate_rows(unseparated, problem_)) {
      if (cells * candidate.typical_modulus >= best_cells_ || (best_ && problem_.wanted_cells)) break;
      rows_.push_back(candidate.row);
      extend(orthogonal_part(unseparated, candidate.row.coefficients).coalesce(), cells * candidate.typical_modulus);
      rows_.pop_back();
    }
  }

  const FoldProblem& problem_;
  ModularMapping rows_;
  std::optional<ModularMapping> best_;
  double best_cells_;
};

}  // namespace

Fold fold(const FoldProblem& problem, unsigned long budget) {
  MappingSearch search(problem);
  try {
    const Budget limit(problem.conflicts.ctx(), budget);
    search.run();
  } catch (const isl::exception_quota&) {
    return {.mapping = search.best(),
            .reason = fmt::format("the search for a mapping spent its budget of {} operations", budget)};
  }
  if (!search.best() && problem.wanted_cells) return {.mapping = std::nullopt, .reason = "no mapping is small enough"};
  if (!search.best()) {
    return {.mapping = std::nullopt, .reason = "no affine function of the sizes bounds the values alive together"};
  }
  return {.mapping = search.best(), .reason = {}};
}

}  // namespace cncc::poly
