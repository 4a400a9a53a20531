#include "poly/plane_folding.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <limits>
#include <optional>
#include <stdexcept>
#include <utility>

#include "poly/conflicts.hpp"
#include "poly/folding.hpp"

namespace cncc::poly {
namespace {

// The kernel's events are (w, phase, p1..pn, access). A statement's phase is twice its position, and its instance
// reads at access 0 and writes at access 1. The load and the store of a plane are one event each.
class PlaneEvents {
 public:
  PlaneEvents(isl::ctx context, const PlaneProblem& problem)
      : problem_(problem),
        ordered_loops_(problem.ordered_rows ? problem.plane_dimensions - 1 : 0),
        values_(isl::space::unit(context).add_unnamed_tuple(problem.plane_dimensions + 1)) {}

  [[nodiscard]] Lifetimes lifetimes() const {
    Lifetimes lifetimes{.writes = whole_plane(load_phase()), .reads = whole_plane(store_phase), .before = order()};
    if (!problem_.writers.empty()) {  // The other writers come between this one and the store.
      const IntegerVector here(problem_.plane_dimensions + 1);
      lifetimes.writes = lifetimes.writes.unite(instance(std::ranges::min(problem_.writers), here, 1));
    }
    for (const PlaneRead& read : last_reads()) {
      lifetimes.reads = lifetimes.reads.unite(instance(read.statement, read.distance, 0));
    }
    return lifetimes;
  }

 private:
  static constexpr std::int64_t late_load_phase = 2 * std::int64_t{std::numeric_limits<int>::max()} + 1;
  static constexpr std::int64_t store_phase = late_load_phase + 1;

  [[nodiscard]] std::int64_t load_phase() const {
    return problem_.load_after_compute ? late_load_phase : 2 * std::int64_t{problem_.load_before.value_or(0)} - 1;
  }

  // value -> the event of the instance that lies `distance` after it
  [[nodiscard]] isl::map instance(int statement, const IntegerVector& distance, int access) const {
    std::vector<isl::aff> event{coordinate_form(values_, 0, distance[0]),
                                linear_form(values_, {}, 2 * std::int64_t{statement})};
    for (int axis = 1; axis <= problem_.plane_dimensions; ++axis) {
      event.push_back(coordinate_form(values_, axis, distance[axis]));
    }
    event.push_back(linear_form(values_, {}, access));
    return tuple_of_forms(values_, event).as_map();
  }

  // value -> the load or the store of its plane
  [[nodiscard]] isl::map whole_plane(std::int64_t phase) const {
    std::vector<isl::aff> event{coordinate_form(values_, 0), linear_form(values_, {}, phase)};
    event.resize(problem_.plane_dimensions + 3, linear_form(values_, {}));
    return tuple_of_forms(values_, event).as_map();
  }

  [[nodiscard]] isl::map order() const {
    const isl::space pairs = values_.params().add_unnamed_tuple(problem_.plane_dimensions + 3).map_from_set();
    const isl::map loops = call(isl_map_lex_lt_first, pairs, 2 + ordered_loops_);
    if (problem_.repeats) return loops;
    isl::map same_instance = call(isl_map_lex_lt, pairs.domain());
    for (int axis = 0; axis < problem_.plane_dimensions + 2; ++axis) {
      same_instance = call(isl_map_equate, same_instance, isl_dim_in, axis, isl_dim_out, axis);
    }
    return loops.unite(same_instance);
  }

  // At most two reads that keep a value alive as long as all of them do, so that the cost of the analysis does not
  // grow with the stencil. A write follows unordered reads only by belonging to their instance, and it cannot belong
  // to two: a third adds nothing.
  [[nodiscard]] std::vector<PlaneRead> last_reads() const {
    const auto time = [&](const PlaneRead& read) {
      IntegerVector prefix(read.distance.begin(), read.distance.begin() + 1 + ordered_loops_);
      prefix.insert(prefix.begin() + 1, read.statement);
      return prefix;
    };
    if (problem_.reads.empty()) return {};
    const PlaneRead& last = *std::ranges::max_element(problem_.reads, {}, time);
    for (const PlaneRead& read : problem_.reads) {
      if (time(read) == time(last) && read.distance != last.distance) return {last, read};
    }
    return {last};
  }

  const PlaneProblem& problem_;
  int ordered_loops_;
  isl::space values_;
};

// The conflicts between values at one place of their rows, which are all that a fold of whole rows can bring together.
isl::set row_conflicts(const isl::set& conflicts) {
  const int lane = static_cast<int>(conflicts.tuple_dim()) - 1;
  return call(isl_set_project_out, call(isl_set_fix_si, conflicts, isl_dim_set, lane, 0), isl_dim_set, lane, 1);
}

// The same within one tile, whose extents are the sizes. Inner axes are taken to be longer, so that a mapping rather
// grows by a row than by a slab of them.
FoldProblem in_tile(const isl::set& conflicts, int planes) {
  constexpr std::int64_t outermost_extent = 64;
  const isl::set anything = isl::set::universe(conflicts.space().params());
  FoldProblem problem{conflicts, anything, anything};
  double wanted_cells = planes + 0.5;
  for (int axis = 1; std::cmp_less(axis, conflicts.tuple_dim()); ++axis) {
    const isl::id name(conflicts.ctx(), fmt::format("extent{}", axis));
    const isl::pw_aff extent = isl::pw_aff::param_on_domain(isl::set::universe(conflicts.space()), name);
    const isl::pw_aff distance = coordinate_form(conflicts.space(), axis);
    const auto number = [&](std::int64_t value) { return linear_form(conflicts.space(), {}, value); };
    problem.conflicts = problem.conflicts.intersect(distance.lt_set(extent)).intersect(distance.neg().lt_set(extent));
    problem.sizes = problem.sizes.intersect(extent.ge_set(number(1)).params());
    problem.typical_sizes = problem.typical_sizes.intersect(extent.eq_set(number(outermost_extent * axis)).params());
    wanted_cells *= static_cast<double>(outermost_extent * axis);
  }
  problem.wanted_cells = wanted_cells;
  return problem;
}

// The vector (planes, shift) of the mapping's lattice that is the same at every size, if it has one.
std::optional<IntegerVector> constant_period(const ModularMapping& mapping, const isl::space& space, int planes) {
  isl::set lattice = call(isl_set_fix_si, isl::set::universe(space), isl_dim_set, 0, planes);
  for (const MappingRow& row : mapping) {
    const isl::aff index = linear_form(space, row.coefficients);
    const isl::aff modulus = row.modulus.value();
    lattice =
        lattice.intersect(call(isl_aff_zero_basic_set, modulus.is_cst() ? index.mod(modulus.constant_val()) : index));
  }
  return shortest_vector(lattice);
}

// The mapping that a kernel applies: planes * p - shift * w, unwrapped, and w mod planes.
ModularMapping plane_mapping(isl::ctx context, const IntegerVector& period) {
  ModularMapping mapping;
  for (std::size_t axis = 1; axis < period.size(); ++axis) {
    IntegerVector row(period.size());
    row[0] = -period[axis];
    row[axis] = period[0];
    mapping.push_back({.coefficients = std::move(row), .modulus = std::nullopt});
  }
  mapping.push_back({.coefficients = {1}, .modulus = linear_form(isl::space::unit(context), {}, period[0])});
  return mapping;
}

// The most planes that any read looks back.
int checked_plane_reach(const PlaneProblem& problem) {
  std::int64_t reach = 0;
  for (const PlaneRead& read : problem.reads) {
    if (read.statement < 0 || std::ssize(read.distance) != problem.plane_dimensions + 1 || read.distance[0] < 0 ||
        read.distance[0] >= std::numeric_limits<int>::max()) {
      throw std::invalid_argument(fmt::format("statement {} cannot read at distance ({}) in planes of {} dimensions",
                                              read.statement, fmt::join(read.distance, ", "),
                                              problem.plane_dimensions));
    }
    reach = std::max(reach, read.distance[0]);
  }
  return static_cast<int>(reach);
}

}  // namespace

PlaneFold fold_planes(isl::ctx context, const PlaneProblem& problem, unsigned long budget) {
  const int reach = checked_plane_reach(problem);
  // Safe without a proof: a plane is overwritten only after the last plane that reads it is finished.
  PlaneFold unshared{.planes = reach + 1, .shift = IntegerVector(problem.plane_dimensions - 1), .reason = {}};
  if (reach == 0 || (!problem.load_after_compute && !problem.load_before)) return unshared;
  try {
    const Budget limit(context, budget);
    const isl::set conflicts = row_conflicts(conflict_differences(PlaneEvents(context, problem).lifetimes()));

    // Fewer than `reach` planes never do: every plane in between is written while the oldest waits for its reader.
    IntegerVector period(problem.plane_dimensions);
    period.front() = reach;
    if (!proves_apart(plane_mapping(context, period), conflicts)) {
      if (call(isl_set_fix_si, conflicts.complement(), isl_dim_set, 0, reach).is_empty()) return unshared;
      const Fold found = fold(in_tile(conflicts, reach), budget);
      const auto shifted = found.mapping ? constant_period(*found.mapping, conflicts.space(), reach) : std::nullopt;
      if (!shifted || !proves_apart(plane_mapping(context, *shifted), conflicts)) {
        unshared.reason = found.reason.empty() ? "its mapping would not keep rows whole" : found.reason;
        return unshared;
      }
      period = *shifted;
    }
    return {.planes = reach, .shift = {period.begin() + 1, period.end()}, .reason = {}};
  } catch (const isl::exception_quota&) {
    unshared.reason = fmt::format("the search for fewer planes spent its budget of {} operations", budget);
  }
  return unshared;
}

}  // namespace cncc::poly
