#include "storage/arrays.hpp"

#include <fmt/format.h>

#include <cstdint>
#include <set>

#include "model/errors.hpp"
#include "sets/item_indices.hpp"
#include "storage/cell_runs.hpp"

namespace cnc {
namespace {

// A corner of a box may lie far outside the array, where only the differences of positions mean anything.
Index wrapping_sum(Index sum, Index a, Index b) {
  return static_cast<Index>(static_cast<std::uint64_t>(sum) +
                            static_cast<std::uint64_t>(a) * static_cast<std::uint64_t>(b));
}

// Collects boxes in any order, with overlaps, in memory that follows their union. Those of a row of tiles join before
// they are cut into runs, so small tiles cost little more than large ones.
class RunSet {
 public:
  explicit RunSet(const CellLayout& layout) : layout_(layout) {}

  void add(const StridedBox& cells) {
    if (cells.dense()) {
      join(cells.box);
    } else {
      strided_.push_back(cells);
    }
  }

  // Ends a group of boxes that may fill each other's gaps, as the two colours of a tile do.
  void end_group() {
    for_each_joined(strided_, [&](const Box& cells) { join(cells); });
    strided_.clear();
  }

  std::vector<ElementRun> finish() {
    end_group();
    if (joined_.any) cut();
    merge();
    return std::move(runs_);
  }

 private:
  void join(const Box& cells) {
    if (joined_.any && !adjoin(joined_.box, cells)) cut();
    joined_.add(cells);
  }

  void cut() {
    layout_.add_runs(joined_.box, runs_);
    joined_.any = false;
    if (runs_.size() > 2 * merged_ + 1024) merge();
  }

  void merge() {
    merge_runs(runs_);
    merged_ = runs_.size();
  }

  const CellLayout& layout_;
  std::vector<StridedBox> strided_;
  Hull joined_;
  std::vector<ElementRun> runs_;
  std::size_t merged_ = 0;
};

// Tiles come in order, so the boxes that one completes are among the last few.
void add_joined(StridedBox cells, std::vector<StridedBox>& boxes) {
  constexpr std::ptrdiff_t most_compared = 16;
  while (true) {
    const auto recent = boxes.end() - std::min(most_compared, std::ssize(boxes));
    const auto found = std::find_if(recent, boxes.end(), [&](const StridedBox& other) { return join(cells, other); });
    if (found == boxes.end()) break;
    boxes.erase(found);
  }
  boxes.push_back(cells);
}

std::vector<ElementRun> whole(const CellLayout& layout) {
  return layout.elements() > 0 ? std::vector{ElementRun{0, layout.elements()}} : std::vector<ElementRun>{};
}

}  // namespace

CellLayout::CellLayout(const Signature::Array& array, const ItemPlan& item, std::size_t element_size,
                       std::span<const Index> sizes)
    : element_size_(element_size) {
  const std::vector<Index> lengths = shape(array, sizes);
  auto length = lengths.rbegin();
  for (int index = item.dimensions - 1; index >= 0; --index) {
    if (!array.keys[index].last) continue;
    const AffineRow& row = item.indices[index];
    origin_ = wrapping_sum(origin_, elements_, constant_part(row, sizes) - evaluate(array.keys[index].first, sizes));
    for (int axis = 0; axis < item.dimensions; ++axis)
      stride_[axis] = wrapping_sum(stride_[axis], elements_, row[axis]);
    elements_ = wrapping_sum(0, elements_, *length++);
  }
}

Index CellLayout::position(const Point& cell) const {
  Index position = origin_;
  for (int axis = 0; axis < max_axes; ++axis) position = wrapping_sum(position, stride_[axis], cell[axis]);
  return position;
}

View CellLayout::view(const void* data, const Box& cells) const {
  // NOLINTNEXTLINE(cppcoreguidelines-pro-type-const-cast): nothing writes through the view of an input.
  auto* const bytes = static_cast<std::byte*>(const_cast<void*>(data));
  return {bytes + position(cells.lo) * static_cast<Index>(element_size_), cells, stride_};
}

void CellLayout::add_runs(const Box& cells, std::vector<ElementRun>& runs) const {
  Box starts = cells;
  Index count = 1;
  for (int axis = cells.rank - 1; axis >= 0 && count == 1; --axis) {
    if (std::abs(stride_[axis]) != 1) continue;
    count = extent(cells, axis);
    starts.lo[axis] = starts.hi[axis] = stride_[axis] > 0 ? cells.lo[axis] : cells.hi[axis];
  }
  Point cell = starts.lo;
  do {
    runs.push_back({position(cell), count});
  } while (advance(cell, starts));
}

ArrayLayouts::ArrayLayouts(const Signature& signature, const Problem& problem) {
  const auto lay_out = [&](const std::vector<Signature::Array>& declared, const std::vector<ArrayPlan>& plans,
                           std::vector<CellLayout>& layouts) {
    for (std::size_t array = 0; array < plans.size(); ++array) {
      const int item = plans[array].item;
      layouts.emplace_back(declared[array], problem.plan.items[item], problem.element_sizes[item], problem.sizes);
    }
  };
  lay_out(signature.inputs, problem.plan.inputs, inputs_);
  lay_out(signature.outputs, problem.plan.outputs, outputs_);
}

double ArrayLayouts::bytes() const {
  double bytes = 0;
  for (const auto* layouts : {&inputs_, &outputs_}) {
    for (const CellLayout& layout : *layouts)
      bytes += static_cast<double>(layout.elements()) * static_cast<double>(layout.element_size());
  }
  return bytes;
}

void Arrays::for_each_use(int array, std::vector<ArrayUse> BufferSpace::* uses,
                          const std::function<void(const Tile&, std::span<const ArrayUse* const>)>& visit) const {
  for (int stage = 0; stage < graph_.stages(); ++stage) {
    const Tiling& tiling = graph_.tiling(stage);
    std::vector<const ArrayUse*> found;
    Hull points;
    for (const BufferSpace& buffer : tiling.space().buffers) {
      const auto use = std::ranges::find(buffer.*uses, array, &ArrayUse::array);
      if (use == (buffer.*uses).end()) continue;
      found.push_back(&*use);
      for (const Relation& relation : use->relations) {
        points.add(uses == &BufferSpace::inputs ? relation.bounds().reader : relation.bounds().writer);
      }
    }
    if (!points.any) continue;
    const Box limit = tiling.indices_of(points.box);
    Point index;
    for (bool more = tiling.first(index, limit, rank_); more; more = tiling.next(index, limit, rank_)) {
      if (const std::optional<Tile> tile = graph_.tile(stage, index)) visit(*tile, found);
    }
  }
}

void Arrays::scan_fill(std::size_t fill, const StridedVisitor& visit) const {
  const std::vector<Relation>& pieces = problem_.fill_cells[fill];
  Hull hull;
  for (const Relation& piece : pieces) hull.add(piece.bounds().cells);
  if (!hull.any) return;

  Box& share = hull.box;
  int axis = 0;
  while (axis < share.rank && extent(share, axis) < ranks_) ++axis;
  if (axis < share.rank) {
    const Index length = ceil_div(extent(share, axis), ranks_);
    share.lo[axis] += length * rank_;
    share.hi[axis] = share.lo[axis] + length - 1;
  } else if (rank_ > 0) {
    return;
  }
  for (const Relation& piece : pieces) piece.scan_strided(share, visit);
}

void Arrays::scan_needed(int input, const StridedVisitor& visit, const std::function<void()>& end_tile) const {
  if (ranks_ == 1) {
    for (const Relation& piece : problem_.input_cells[input]) piece.scan_strided(piece.bounds().cells, visit);
    return;
  }
  std::set<std::pair<Point, Point>> seen;
  for_each_use(input, &BufferSpace::inputs, [&](const Tile& tile, std::span<const ArrayUse* const> uses) {
    for (const ArrayUse* use : uses) {
      const Hull cells = read_cells(use->relations, tile.box);
      if (!cells.any || !seen.emplace(cells.box.lo, cells.box.hi).second) continue;
      for (const Relation& piece : problem_.input_cells[input]) piece.scan_strided(cells.box, visit);
    }
    end_tile();
  });
  for (std::size_t fill = 0; fill < problem_.plan.fills.size(); ++fill) {
    if (problem_.plan.fills[fill].input == input) scan_fill(fill, visit);
  }
}

void Arrays::scan_stored(int output, const StridedVisitor& visit, const std::function<void()>& end_tile) const {
  const auto scan = [&](const ArrayUse& use, const Box& points) {
    for (const Relation& relation : use.relations) relation.scan_strided(relation.bounds().cells, points, {}, visit);
  };
  if (ranks_ > 1) {
    for_each_use(output, &BufferSpace::outputs, [&](const Tile& tile, std::span<const ArrayUse* const> uses) {
      for (const ArrayUse* use : uses) scan(*use, tile.box);
      end_tile();
    });
  }
  for (const StageSpace& stage : problem_.stages) {
    for (const BufferSpace& buffer : stage.buffers) {
      const auto use = std::ranges::find(buffer.outputs, output, &ArrayUse::array);
      if (ranks_ == 1 && use != buffer.outputs.end()) scan(*use, stage.bounds);
    }
  }
  for (std::size_t fill = 0; fill < problem_.plan.fills.size(); ++fill) {
    if (problem_.plan.fills[fill].output == output) scan_fill(fill, visit);
  }
}

std::vector<ElementRun> Arrays::needed(int input) const {
  if (ranks_ == 1) return whole(this->input(input));
  RunSet runs(this->input(input));
  scan_needed(input, [&](const StridedBox& cells) { runs.add(cells); }, [&] { runs.end_group(); });
  return runs.finish();
}

std::vector<ElementRun> Arrays::stored(int output) const {
  if (ranks_ == 1 && !signature_.outputs[output].in_pieces) return whole(this->output(output));
  RunSet runs(this->output(output));
  scan_stored(output, [&](const StridedBox& cells) { runs.add(cells); }, [&] { runs.end_group(); });
  return runs.finish();
}

std::vector<StridedBox> Arrays::needed_indices(int input) const {
  const ItemPlan& item = problem_.plan.items[problem_.plan.inputs[input].item];
  std::vector<StridedBox> boxes;
  scan_needed(
      input,
      [&](const StridedBox& cells) { add_joined(StridedBox(index_hull(item, problem_.sizes, cells.box)), boxes); },
      [] {});
  return boxes;
}

std::vector<StridedBox> Arrays::stored_indices(int output) const {
  const ItemPlan& item = problem_.plan.items[problem_.plan.outputs[output].item];
  std::vector<StridedBox> boxes;
  const auto add = [&](const StridedBox& indices) { add_joined(indices, boxes); };
  scan_stored(output, [&](const StridedBox& cells) { for_each_index_box(item, problem_.sizes, cells, add); }, [] {});
  return boxes;
}

void Arrays::fill(const Program& program, const Arguments& arguments) const {
  for (std::size_t index = 0; index < problem_.plan.fills.size(); ++index) {
    const FillPlan& fill = problem_.plan.fills[index];
    const CellLayout& layout = output(fill.output);
    std::byte* value = nullptr;  // The first cell that takes the `else`.
    scan_fill(index, [&](const StridedBox& cells) {
      const View into = layout.view(arguments.outputs[fill.output], cells.box);
      if (fill.input >= 0) {
        copy_cells(into, input(fill.input).view(arguments.inputs[fill.input], cells.box), cells, layout.element_size());
        return;
      }
      if (value == nullptr) {
        value = into.data;
        program.output_fallbacks[fill.output](arguments, value);
      }
      copy_cells(into, {value, cells.box, {}}, cells, layout.element_size());
    });
  }
}

}  // namespace cnc
