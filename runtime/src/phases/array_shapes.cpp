#include "phases/array_shapes.hpp"

#include <numeric>

namespace cnc {
namespace {

constexpr Index shortest_padded_row = 512;  // Bytes.
constexpr Index cache_way = 1024;           // Rows a multiple of this apart crowd into few sets of a cache.

// Whether the kernel may take the item's unit dimension to be contiguous in the caller's array.
bool has_unit_stride(const ItemPlan& item, const CellLayout& layout, const Box& cells) {
  const int unit = item.unit_dimension;
  return unit < 0 || extent(cells, unit) == 1 || layout.stride()[unit] == 1;
}

}  // namespace

double ArrayShape::allocated_bytes() const {
  return input >= 0 ? 0 : slot_bytes * static_cast<double>(std::ranges::count(outputs, -1));
}

ArrayShapes::ArrayShapes(const Problem& problem, const ArrayLayouts& callers)
    : problem_(problem), output_sources_(problem.plan.outputs.size()) {
  const Plan& plan = problem.plan;
  for (int item = 0; item < std::ssize(plan.items); ++item) {
    const ItemPlan& own = plan.items[item];
    if (own.array >= std::ssize(arrays_)) arrays_.resize(own.array + 1);
    arrays_[own.array].items.push_back(item);
    std::vector<int>& kept = kept_.emplace_back();
    pins_.emplace_back(own.dimensions);
    for (int dimension = 0; dimension < own.dimensions; ++dimension) {
      if (own.moduli[dimension] == 0) kept.push_back(dimension);
      for (const Expr& pin : own.pins[dimension]) pins_[item][dimension].push_back(evaluate(pin, problem.sizes));
    }
  }
  for (const StageSpace& stage : problem.stages) {
    for (const BufferSpace& buffer : stage.buffers) {
      const ItemPlan& item = plan.items[buffer.plan->item];
      arrays_[item.array].written |= !buffer.writes.empty();
      for (const ArrayUse& use : buffer.outputs) {
        for (const Relation& relation : use.relations) output_sources_[use.array].push_back(&relation);
      }
    }
  }
  for (ArrayShape& array : arrays_) {
    measure(array);
    borrow_input(array, callers);
    array.first_slot = std::exchange(slots_, slots_ + array.slots);
  }
  for (int output = 0; output < std::ssize(plan.outputs); ++output) borrow_output(output, callers.output(output));
}

double ArrayShapes::allocated_bytes() const {
  double bytes = 0;
  for (const ArrayShape& array : arrays_) bytes += array.allocated_bytes();
  return bytes;
}

bool ArrayShapes::is_folded(const ArrayShape& array) const {
  return array.slots > 0 && array.box.rank < problem_.plan.items[array.items.front()].dimensions;
}

int ArrayShapes::slot_of(int item, const Point& cell) const {
  const std::vector<Index>& moduli = problem_.plan.items[item].moduli;
  Index slot = 0;
  for (int dimension = 0; dimension < std::ssize(moduli); ++dimension) {
    const Index modulus = moduli[dimension];
    if (modulus == 0) continue;
    const std::vector<Index>& pins = pins_[item][dimension];
    const auto pin = std::ranges::find(pins, cell[dimension]);
    slot = slot * (modulus + std::ssize(pins)) +
           (pin != pins.end() ? modulus + (pin - pins.begin()) : floor_mod(cell[dimension], modulus));
  }
  return static_cast<int>(slot);
}

Box ArrayShapes::cells_of_slot(int item) const {
  Box cells = uniform_box(problem_.plan.items[item].dimensions, 0, 0);
  const Box& box = of(item).box;
  for (int position = 0; position < box.rank; ++position) {
    cells.lo[kept_[item][position]] = box.lo[position];
    cells.hi[kept_[item][position]] = box.hi[position];
  }
  return cells;
}

Box ArrayShapes::kept_part(int item, const Box& cells) const {
  Box box = uniform_box(static_cast<int>(kept_[item].size()), 0, 0);
  for (int position = 0; position < box.rank; ++position) {
    box.lo[position] = cells.lo[kept_[item][position]];
    box.hi[position] = cells.hi[kept_[item][position]];
  }
  return box;
}

void ArrayShapes::measure(ArrayShape& array) const {
  Hull own;
  for (const int item : array.items) {
    if (const Hull& values = problem_.item_bounds[item]; values.any) own.add(kept_part(item, values.box));
  }
  if (!own.any) return;
  Hull all = own;
  for (std::size_t rim = 0; rim < problem_.rim_cells.size(); ++rim) {
    const int item = problem_.plan.rims[rim].item;
    if (&of(item) != &array) continue;
    for (const Relation& piece : problem_.rim_cells[rim]) all.add(kept_part(item, piece.bounds().cells));
  }
  array.box = all.box;
  array.slots = 1;
  const ItemPlan& first = problem_.plan.items[array.items.front()];
  for (int dimension = 0; dimension < first.dimensions; ++dimension) {
    if (first.moduli[dimension] > 0)
      array.slots *= static_cast<int>(first.moduli[dimension] + std::ssize(first.pins[dimension]));
  }
  array.outputs.assign(array.slots, -1);
  lay_out(array, own.box);
}

void ArrayShapes::lay_out(ArrayShape& array, const Box& values) const {
  constexpr double too_large = 0x1p58;
  const int item = array.items.front();
  const auto size = static_cast<Index>(problem_.element_sizes[item]);
  array.slot_bytes = volume(array.box) * static_cast<double>(size);
  if (array.box.rank == 0 || array.slot_bytes > too_large) return;

  const int unit =
      static_cast<int>(std::ranges::find(kept_[item], problem_.plan.items[item].unit_dimension) - kept_[item].begin());
  const Index line = static_cast<Index>(cache_line) / std::gcd(size, static_cast<Index>(cache_line));
  const auto padded = [&](Index cells) {
    if (cells * size < shortest_padded_row) return cells;
    cells = ceil_div(cells, line) * line;
    return cells * size % cache_way == 0 ? cells + line : cells;
  };
  array.stride[unit] = 1;
  array.lead_in = floor_mod(array.box.lo[unit] - values.lo[unit], line);
  Index cells = extent(array.box, unit);
  for (int position = array.box.rank - 1; position >= 0; --position) {
    if (position == unit) continue;
    array.stride[position] = padded(cells);
    cells = array.stride[position] * extent(array.box, position);
  }
  array.slot_bytes = static_cast<double>((cells + array.lead_in) * size);
}

void ArrayShapes::borrow_input(ArrayShape& array, const ArrayLayouts& callers) const {
  if (array.slots != 1 || array.written || array.items.size() > 1) return;
  const Plan& plan = problem_.plan;
  const int item = array.items.front();
  if (plan.items[item].reducer >= 0 || std::ranges::count(plan.rims, item, &RimPlan::item) > 0 ||
      std::ranges::count(plan.inputs, item, &ArrayPlan::item) != 1) {
    return;
  }
  const int input = static_cast<int>(std::ranges::find(plan.inputs, item, &ArrayPlan::item) - plan.inputs.begin());
  for (int dimension = 0; dimension < plan.items[item].dimensions; ++dimension) {
    if (plan.items[item].moduli[dimension] > 0 && callers.input(input).stride()[dimension] != 0) return;
  }
  if (has_unit_stride(plan.items[item], callers.input(input), problem_.item_bounds[item].box)) array.input = input;
}

void ArrayShapes::borrow_output(int output, const CellLayout& layout) {
  const Plan& plan = problem_.plan;
  const int item = plan.outputs[output].item;
  ArrayShape& array = arrays_[plan.items[item].array];
  const std::vector<Relation>& pieces = problem_.output_cells[output];
  if (!array.written || pieces.size() != 1 || !pieces[0].constraints().empty()) return;
  const Box& cells = pieces[0].bounds().cells;
  const Box kept = kept_part(item, cells);
  if (volume(kept) != volume(cells) || !contains(kept, array.box) || !has_unit_stride(plan.items[item], layout, cells))
    return;
  if (int& owner = array.outputs[slot_of(item, cells.lo)]; owner < 0) owner = output;
}

}  // namespace cnc
