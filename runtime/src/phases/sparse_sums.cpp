#include "phases/sparse_sums.hpp"

#include <cstring>

namespace cnc {
namespace {

constexpr Index marks_per_visit = 8;  // With more of them set, one pass on all threads costs less.
constexpr Index always_visited = 16;

bool follows_points(const BufferPlan& buffer, const std::vector<int>& kept) {
  return std::ranges::all_of(kept, [&](int dimension) {
    const Reach& reach = buffer.reach[dimension];
    return reach.axis >= 0 && reach.least == reach.most;
  });
}

// Clears them.
std::vector<Index> take_marks(std::valarray<bool>& marks) {
  std::vector<Index> set;
  bool* const first = std::begin(marks);
  bool* const end = std::end(marks);
  for (bool* next = first; (next = static_cast<bool*>(std::memchr(next, 1, end - next))) != nullptr; ++next) {
    set.push_back(next - first);
    *next = false;
  }
  return set;
}

}  // namespace

SparseSums::SparseSums(const RunContext& run, const ArrayShapes& shapes)
    : run_(run), problem_(run.graph.problem()), shapes_(shapes) {
  for (int stage = 0; stage < std::ssize(problem_.stages); ++stage) {
    std::optional<Sum> sum = sum_combined_by(stage);
    if (!sum) continue;
    const int item = sum->partials->item;
    const ArrayShape& partials = shapes.of(item);
    const double cells = partials.slot_bytes / static_cast<double>(problem_.element_sizes[item]);
    sum->zeroed = stays_zero(*sum);
    sum->marks.assign(partials.slots, std::valarray<bool>(static_cast<std::size_t>(cells / cells_per_mark) + 1));
    for (const int output : shapes.of(sum->totals->item).outputs) {
      const bool zeros = sum->zeroed && output < 0;
      sum->filled.push_back(
          {zeros ? std::optional(everything(problem_.plan.items[item].dimensions)) : std::nullopt, {}});
    }
    sums_.push_back(std::move(*sum));
  }
}

std::optional<SparseSums::Sum> SparseSums::sum_combined_by(int stage) const {
  const Plan& plan = problem_.plan;
  const StageSpace& space = problem_.stages[stage];
  if (!combines_only(*space.plan) || !is_rectangular(space) || space.buffers.size() != 2) return std::nullopt;
  Sum sum{.stage = stage, .partials = space.buffers[1].plan, .totals = space.buffers[0].plan};
  const int partial = sum.partials->item;
  const int total = sum.totals->item;
  const std::vector<int>& kept = shapes_.kept(partial);
  if (!shapes_.is_folded(shapes_.of(partial)) || kept.empty() || kept != shapes_.kept(total) ||
      shapes_.of(total).items.size() > 1 || std::ranges::count(plan.inputs, partial, &ArrayPlan::item) > 0 ||
      std::ranges::count(plan.inputs, total, &ArrayPlan::item) > 0 || !follows_points(*sum.partials, kept) ||
      !follows_points(*sum.totals, kept)) {
    return std::nullopt;
  }
  for (const StagePlan& other : plan.stages) {
    for (const BufferPlan& buffer : other.buffers) {
      const bool foreign =
          (buffer.item == partial && !buffer.scatters) || (buffer.item == total && !buffer.writes.empty());
      if (foreign && &other != space.plan) return std::nullopt;
    }
  }
  return sum;
}

// Small pages cost more than huge ones where many are written.
bool SparseSums::stays_zero(const Sum& sum) const {
  const int item = sum.partials->item;
  double writers = 0;
  for (const StageSpace& stage : problem_.stages) {
    const auto scatters = [&](const BufferPlan& buffer) { return buffer.item == item && buffer.scatters; };
    if (stage.pieces.empty() || std::ranges::none_of(stage.plan->buffers, scatters)) continue;
    double points = 1;
    for (int axis = stage.sequential; axis < stage.bounds.rank; ++axis)
      points *= static_cast<double>(extent(stage.bounds, axis));
    writers += points;
  }
  if (writers * cells_per_mark * marks_per_visit > volume(shapes_.of(item).box)) return false;
  const ZeroPages identity(static_cast<double>(problem_.element_sizes[item]));
  run_.program.reducers[problem_.plan.items[item].reducer].reset(identity.data(), 1);
  return std::all_of(identity.data(), identity.data() + problem_.element_sizes[item],
                     [](std::byte each) { return each == std::byte{0}; });
}

std::vector<bool> SparseSums::zeroed_items() const {
  std::vector<bool> zeroed(problem_.plan.items.size());
  for (const Sum& sum : sums_) zeroed[sum.partials->item] = zeroed[sum.totals->item] = sum.zeroed;
  return zeroed;
}

bool* SparseSums::marks(int item, int slot) {
  const auto sum = std::ranges::find(sums_, item, [](const Sum& each) { return each.partials->item; });
  return sum == sums_.end() ? nullptr : std::begin(sum->marks[slot]);
}

void SparseSums::mark_all(int item, int slot) {
  for (Sum& sum : sums_) {
    if (sum.partials->item == item) sum.marks[slot] = true;
  }
}

bool SparseSums::combines(int stage) const { return std::ranges::count(sums_, stage, &Sum::stage) > 0; }

Box SparseSums::cells_of(const BufferPlan& buffer, const Phase& phase) const {
  Box cells = uniform_box(static_cast<int>(buffer.reach.size()), 0, 0);
  for (int dimension = 0; dimension < cells.rank; ++dimension) {
    const Reach& reach = buffer.reach[dimension];
    const bool folded = reach.axis < 0;
    cells.lo[dimension] = folded ? evaluate(buffer.slice[dimension], problem_.sizes, phase.box.lo)
                                 : phase.box.lo[reach.axis] + reach.least;
    cells.hi[dimension] = folded ? cells.lo[dimension] : phase.box.hi[reach.axis] + reach.least;
  }
  return cells;
}

// Copies the partial values under a mark to the totals, and resets them.
void SparseSums::move_cells(const Sum& sum, Index mark, const Box& cells, const View& from, const View& into) const {
  const int item = sum.partials->item;
  const ItemPlan& plan = problem_.plan.items[item];
  const std::size_t size = problem_.element_sizes[item];
  const int unit = plan.unit_dimension;
  for (Index offset = mark * cells_per_mark, end = offset + cells_per_mark; offset < end;) {
    Box row = cells;
    Index rest = offset;
    Index row_stride = end;
    for (const int dimension : shapes_.kept(item)) {
      if (dimension == unit) continue;
      row_stride = from.stride[dimension];
      row.lo[dimension] = row.hi[dimension] = from.box.lo[dimension] + rest / row_stride;
      rest %= row_stride;
    }
    const Index count = std::min(end - offset, row_stride - rest);
    row.lo[unit] = from.box.lo[unit] + rest;
    row.hi[unit] = row.lo[unit] + count - 1;
    offset += count;
    if (!intersect(row, cells)) continue;
    std::byte* const first = address(from, row.lo, size);
    copy_row(address(into, row.lo, size), into.stride[unit] * static_cast<Index>(size), first, static_cast<Index>(size),
             extent(row, unit), size);
    run_.program.reducers[plan.reducer].reset(first, extent(row, unit));
  }
}

bool SparseSums::combine(const Phase& phase, const ItemArrays& arrays) {
  Sum& sum = *std::ranges::find(sums_, phase.stage, &Sum::stage);
  const Box cells = cells_of(*sum.partials, phase);
  const int from = shapes_.slot_of(sum.partials->item, cells.lo);
  const int into = shapes_.slot_of(sum.totals->item, cells.lo);
  Box place = shapes_.cells_of_slot(sum.totals->item);
  for (const int dimension : shapes_.kept(sum.totals->item)) {
    place.lo[dimension] = cells.lo[dimension];
    place.hi[dimension] = cells.hi[dimension];
  }

  const Totals before = std::exchange(sum.filled[into], {place, take_marks(sum.marks[from])});
  std::vector<Index> visited;
  std::ranges::set_union(before.stale, sum.filled[into].stale, std::back_inserter(visited));
  const Index most = always_visited + static_cast<Index>(sum.marks[from].size()) / marks_per_visit;
  if (!before.cells || !contains(*before.cells, place) || std::ssize(visited) > most) return false;
  for (const Index mark : visited)
    move_cells(sum, mark, cells, arrays.view(sum.partials->item, from), arrays.view(sum.totals->item, into));
  return true;
}

}  // namespace cnc
