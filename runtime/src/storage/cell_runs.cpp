#include "storage/cell_runs.hpp"

#include <string>

namespace cnc {
namespace {

constexpr double sparsest_joined = 16;  // Cells of the hull for each cell of the boxes.

}  // namespace

// A byte marks each cell. A slanted face is many thin boxes, whose rows would take long to sort.
std::vector<CellRun> runs_of(std::span<const StridedBox> boxes, View layout) {
  std::string marks(static_cast<std::size_t>(volume(layout.box)), '0');
  layout.data = reinterpret_cast<std::byte*>(marks.data());
  std::byte mark{'1'};
  for (const StridedBox& cells : boxes) copy_cells(layout, {&mark, cells.box, {}}, cells, 1);

  std::vector<CellRun> runs;
  const auto find = [&](char wanted, Index from) {
    return static_cast<Index>(std::min(marks.find(wanted, from), marks.size()));
  };
  for (Index first = find('1', 0); first < std::ssize(marks);) {
    CellRun& run = runs.emplace_back(CellRun{first, find('0', first) - first});
    const Index next = find('1', first + run.length);
    const auto again = marks.begin() + next;
    const Index alike = std::mismatch(again, marks.end(), marks.begin() + first).first - again;
    if (alike >= run.length) {
      run.period = next - first;
      run.repeats = 2 + (alike - run.length) / run.period;
    }
    first = run.repeats == 1 ? next : find('1', first + (run.repeats - 1) * run.period + run.length);
  }
  return runs;
}

void for_each_joined(std::span<const StridedBox> boxes, const BoxVisitor& visit) {
  Hull hull;
  double cells = 0;
  for (const StridedBox& each : boxes) {
    hull.add(each.box);
    cells += volume(each.packed());
  }
  if (boxes.size() <= 1 || hull.box.rank == 0 || volume(hull.box) > sparsest_joined * cells) {
    for (const StridedBox& each : boxes) for_each_dense(each, visit);
    return;
  }

  const int last = hull.box.rank - 1;
  View layout{nullptr, hull.box, {}};
  layout.stride[last] = 1;
  for (int axis = last; axis > 0; --axis) layout.stride[axis - 1] = layout.stride[axis] * extent(hull.box, axis);
  const auto visit_rows = [&](Index position, Index end) {
    for (Box row = hull.box; position < end; position += extent(row, last)) {
      for (int axis = 0; axis <= last; ++axis)
        row.lo[axis] = row.hi[axis] = hull.box.lo[axis] + position / layout.stride[axis] % extent(hull.box, axis);
      row.hi[last] = std::min(hull.box.hi[last], row.lo[last] + end - position - 1);
      visit(row);
    }
  };
  for (const auto& [first, length, repeats, period] : runs_of(boxes, layout)) {
    for (Index repeat = 0; repeat < repeats; ++repeat)
      visit_rows(first + repeat * period, first + repeat * period + length);
  }
}

}  // namespace cnc
