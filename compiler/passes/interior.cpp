#include "passes/interior.hpp"

#include <algorithm>

#include "ir/expressions.hpp"
#include "poly/export.hpp"

namespace cncc::passes {
namespace {

// How many directions hold the set within a constant width. A border is thinner than what it borders.
int thinness(const isl::basic_set& points) {
  const cnc::Polytope polytope =
      poly::to_polytope(poly::call(isl_basic_set_remove_redundancies, points.detect_equalities()));
  int thin = 4 * static_cast<int>(polytope.equalities.size());
  for (const poly::AffineRow& row : polytope.inequalities) {
    thin += static_cast<int>(std::ranges::count_if(polytope.inequalities, [&](const poly::AffineRow& other) {
      return std::equal(row.begin(), row.end() - 1, other.begin(), [](Index a, Index b) { return a == -b; });
    }));
  }
  return thin;
}

}  // namespace

InteriorSearch::InteriorSearch(const NestBuilder& nests, const isl::set& points)
    : nests_(nests),
      points_(points),
      hull_(poly::call(isl_set_simple_hull, poly::call(isl_set_remove_divs, points))),
      core_(hull_) {}

bool InteriorSearch::narrow_to(const isl::basic_set& piece) {
  const isl::basic_set narrower = core_.intersect(piece);
  if (poly::has_quotients(piece) || narrower.is_empty() || thinness(narrower) > thinness(core_)) return false;
  core_ = narrower;
  return true;
}

// A point source, say, lies in one row of a plane. No convex set avoids it and keeps most of the others.
bool InteriorSearch::skip_rows_outside(const isl::set& choice) {
  constexpr std::size_t most_pieces = 4;  // Each is tested in every row.
  const std::vector<isl::basic_set> rest = poly::convex_pieces(points_.intersect(core_).subtract(choice).coalesce());
  const int usual = thinness(nests_.rows_through(core_));
  const auto in_few_rows = [&](const isl::basic_set& piece) { return thinness(nests_.rows_through(piece)) > usual; };
  if (rest.size() > most_pieces || !std::ranges::all_of(rest, in_few_rows)) return false;
  skipped_.insert(skipped_.end(), rest.begin(), rest.end());
  return true;
}

std::optional<int> InteriorSearch::settle(const std::vector<isl::set>& choices) {
  for (int choice = 0; choice < std::ssize(choices); ++choice) {
    const std::vector<isl::basic_set> pieces = poly::convex_pieces(choices[choice].gist(points_));
    if ((pieces.size() > 1 && skip_rows_outside(choices[choice])) ||
        std::ranges::any_of(pieces, [&](const isl::basic_set& piece) { return narrow_to(piece); })) {
      narrowed_ = true;
      return choice;
    }
  }
  return std::nullopt;
}

std::optional<Interior> InteriorSearch::interior() const {
  if (!narrowed_) return std::nullopt;
  Interior interior = nests_.interior(core_.gist(hull_));
  for (const isl::basic_set& piece : skipped_)
    interior.guard.operands.push_back(ir::negation(nests_.row_meets(piece, core_)));
  return interior;
}

std::optional<isl::basic_set> InteriorSearch::convex_interior() const {
  return skipped_.empty() ? std::optional(core_) : std::nullopt;
}

}  // namespace cncc::passes
