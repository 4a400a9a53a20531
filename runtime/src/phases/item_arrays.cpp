#include "phases/item_arrays.hpp"

#include "storage/rims.hpp"

namespace cnc {
namespace {

constexpr double bytes_per_copy = 1 << 20;

}  // namespace

ItemArrays::ItemArrays(const RunContext& run, const ArrayShapes& shapes, std::vector<bool> zeroed, Pool& pool)
    : run_(run),
      problem_(run.graph.problem()),
      shapes_(shapes),
      zeroed_(std::move(zeroed)),
      views_(problem_.plan.items.size()) {
  for (const ArrayShape& array : shapes.all()) {
    for (int slot = 0; slot < array.slots; ++slot) add_views(array, slot, pool);
  }
}

void ItemArrays::add_views(const ArrayShape& array, int slot, Pool& pool) {
  const int first = array.items.front();
  std::byte* data = nullptr;
  Point stride = array.stride;
  const auto borrow = [&](int item, const CellLayout& layout, const void* cells, const Box& bounds) {
    Box corner = bounds;
    for (int position = 0; position < array.box.rank; ++position) {
      corner.lo[shapes_.kept(item)[position]] = array.box.lo[position];
      stride[position] = layout.stride()[shapes_.kept(item)[position]];
    }
    data = layout.view(cells, corner).data;
  };
  if (array.input >= 0) {
    borrow(first, run_.arrays.input(array.input), run_.arguments.inputs[array.input], shapes_.cells_of_slot(first));
  } else if (const int output = array.outputs[slot]; output >= 0) {
    borrow(problem_.plan.outputs[output].item, run_.arrays.output(output), run_.arguments.outputs[output],
           problem_.output_cells[output].front().bounds().cells);
  } else if (zeroed_[first]) {
    data = pages_.emplace_back(array.slot_bytes).data() +
           array.lead_in * static_cast<Index>(problem_.element_sizes[first]);
  } else {
    const Memory& memory = memories_.emplace_back(pool.allocate(array.slot_bytes));
    memory.label(problem_.plan.items[first].name);
    data = memory.data() + array.lead_in * static_cast<Index>(problem_.element_sizes[first]);
  }

  for (const int item : array.items) {
    View& view = views_[item].emplace_back(View{data, shapes_.cells_of_slot(item), {}});
    for (int dimension = 0; dimension < view.box.rank; ++dimension) {
      if (problem_.plan.items[item].moduli[dimension] == 0) continue;
      view.box.lo[dimension] = -largest_coordinate;
      view.box.hi[dimension] = largest_coordinate;
    }
    for (int position = 0; position < array.box.rank; ++position)
      view.stride[shapes_.kept(item)[position]] = stride[position];
  }
}

void ItemArrays::share_slice(Crew& crew, int item, const Box& box, const BoxVisitor& visit) const {
  const double bytes = volume(box) * static_cast<double>(problem_.element_sizes[item]);
  const std::vector<int>& kept = shapes_.kept(item);
  const auto wide = std::ranges::find_if(kept, [&](int dimension) { return extent(box, dimension) >= crew.size(); });
  const Index parts =
      wide == kept.end() ? 1 : std::min(extent(box, *wide), 1 + static_cast<Index>(bytes / bytes_per_copy));
  crew.run(parts, [&](int /*worker*/, Index task) { visit(parts == 1 ? box : slab(box, *wide, task, parts)); });
}

void ItemArrays::share_out(Crew& crew, int item, const Box& box,
                           const std::function<void(int, const Box&)>& visit) const {
  Box slices = box;
  Box part = box;
  for (const int dimension : shapes_.kept(item)) slices.hi[dimension] = slices.lo[dimension];
  Point slice = slices.lo;
  do {
    for (int dimension = 0; dimension < box.rank; ++dimension) {
      if (problem_.plan.items[item].moduli[dimension] > 0) part.lo[dimension] = part.hi[dimension] = slice[dimension];
    }
    share_slice(crew, item, part, [&](const Box& cells) { visit(shapes_.slot_of(item, slice), cells); });
  } while (advance(slice, slices));
}

void ItemArrays::prepare_slots(Crew& crew, int item) const {
  const ItemPlan& plan = problem_.plan.items[item];
  if (plan.reducer < 0 && std::ranges::count(problem_.plan.rims, item, &RimPlan::item) == 0) return;
  const std::size_t size = problem_.element_sizes[item];
  // A rim is the same in every slice, and is known for those that hold values.
  Box slice = shapes_.cells_of_slot(item);
  for (int dimension = 0; dimension < plan.dimensions; ++dimension) {
    if (plan.moduli[dimension] > 0)
      slice.lo[dimension] = slice.hi[dimension] = problem_.item_bounds[item].box.lo[dimension];
  }
  for (const View& slot : views_[item]) {
    share_slice(crew, item, slice, [&](const Box& cells) {
      if (plan.reducer >= 0 && !zeroed_[item]) reset_cells(slot, cells, size, run_.program.reducers[plan.reducer]);
      for_each_rim(problem_, item, cells,
                   [&](int rim, const Box& part) { fill_rim(run_.program, run_.arguments, rim, slot, part, size); });
    });
  }
}

void ItemArrays::load_input(Crew& crew, int input) const {
  const int item = problem_.plan.inputs[input].item;
  const int reducer = problem_.plan.items[item].reducer;
  const CellLayout& layout = run_.arrays.input(input);
  for (const Relation& piece : problem_.input_cells[input]) {
    share_out(crew, item, piece.bounds().cells, [&](int slot, const Box& part) {
      piece.scan_strided(part, [&](const StridedBox& cells) {
        const View from = layout.view(run_.arguments.inputs[input], cells.box);
        if (reducer < 0) {
          copy_cells(view(item, slot), from, cells, layout.element_size());
        } else {
          combine_cells(view(item, slot), from, cells, layout.element_size(), run_.program.reducers[reducer]);
        }
      });
    });
  }
}

void ItemArrays::load(Crew& crew) const {
  for (int item = 0; item < std::ssize(views_); ++item) {
    if (problem_.item_bounds[item].any) prepare_slots(crew, item);
  }
  for (int input = 0; input < std::ssize(problem_.plan.inputs); ++input) {
    if (shapes_.of(problem_.plan.inputs[input].item).input < 0) load_input(crew, input);
  }
}

void ItemArrays::store(Crew& crew) const {
  for (int output = 0; output < std::ssize(problem_.plan.outputs); ++output) {
    const int item = problem_.plan.outputs[output].item;
    const CellLayout& layout = run_.arrays.output(output);
    if (std::ranges::count(shapes_.of(item).outputs, output) > 0) continue;
    // What no step made is overwritten afterwards, so one pass over a box serves however its cells were written.
    Hull made;
    for (const Relation* source : shapes_.sources_of(output)) made.add(source->bounds().cells);
    if (!made.any || !intersect(made.box, problem_.item_bounds[item].box)) continue;
    for (const Relation& piece : problem_.output_cells[output]) {
      Box wanted = made.box;
      if (!piece.narrow(wanted)) continue;
      share_out(crew, item, wanted, [&](int slot, const Box& part) {
        piece.scan_strided(part, [&](const StridedBox& cells) {
          copy_cells(layout.view(run_.arguments.outputs[output], cells.box), view(item, slot), cells,
                     layout.element_size());
        });
      });
    }
  }
  run_.arrays.fill(run_.program, run_.arguments);
}

}  // namespace cnc
