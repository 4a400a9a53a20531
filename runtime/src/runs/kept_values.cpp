#include "runs/kept_values.hpp"

#include "mpi/pass_along.hpp"

namespace cnc {
namespace {

// From the first to the last cell of each outermost slice of each box.
std::vector<ElementRun> runs_around(const std::vector<StridedBox>& boxes, const Box& all) {
  const View layout = row_major_view(nullptr, all);
  const auto position = [&](const Point& cell) {
    Index sum = 0;
    for (int axis = 0; axis < all.rank; ++axis) sum += (cell[axis] - all.lo[axis]) * layout.stride[axis];
    return sum;
  };
  std::vector<ElementRun> runs;
  for (const StridedBox& cells : boxes) {
    const Index first = position(cells.box.lo);
    const Index span = position(cells.box.hi) + 1 - first;
    int axis = 0;
    while (axis < all.rank && cells.count(axis) == 1) ++axis;
    const bool is_sparse = static_cast<double>(span) > 2 * volume(cells.box);
    const Index slices = is_sparse ? cells.count(axis) : 1;
    const Index stride = is_sparse ? cells.step[axis] * layout.stride[axis] : 0;
    for (Index slice = 0; slice < slices; ++slice)
      runs.push_back({first + slice * stride, span - (slices - 1) * stride});
  }
  merge_runs(runs);
  return runs;
}

// Calls visit(block, cells) for all that the blocks hold of an item within the boxes.
void for_each_held(const std::vector<KeptBlock>& blocks, const std::string& item, const std::vector<StridedBox>& wanted,
                   const std::function<void(const KeptBlock&, const StridedBox&)>& visit) {
  for (const KeptBlock& block : blocks) {
    for (const StridedBox& around : wanted) {
      if (block.item != item || !overlap(block.box, around.box)) continue;
      for (StridedBox cells : block.cells) {
        if (intersect(cells, around.box)) visit(block, cells);
      }
    }
  }
}

}  // namespace

std::size_t KeptValues::bytes() const {
  std::size_t bytes = 0;
  for (const KeptBlock& block : blocks_) bytes += block.array.part_bytes();
  return bytes;
}

KeptBlock KeptValues::make_block(std::string item, std::size_t cell_bytes, const Box& box,
                                 std::vector<StridedBox> cells) {
  const ElementType type{.size = cell_bytes};
  const std::vector<Index> shape(1, static_cast<Index>(volume(box)));
  std::vector<ElementRun> part = runs_around(cells, box);
  const auto found = std::ranges::find_if(spare_, [&](const HostArray& array) {
    return array.type() == type && array.shape() == shape && array.part() == part;
  });
  if (found == spare_.end()) return {std::move(item), box, std::move(cells), {type, shape, std::move(part)}};
  KeptBlock block{std::move(item), box, std::move(cells), std::move(*found)};
  spare_.erase(found);
  return block;
}

void KeptValues::add(KeptBlock block) {
  if (!block.cells.empty()) blocks_.push_back(std::move(block));
}

const std::byte* KeptValues::lend(const std::string& item, const Box& box) const {
  const auto meets = [&](const KeptBlock& block) { return block.item == item && overlap(block.box, box); };
  if (std::ranges::count_if(blocks_, meets) != 1) return nullptr;
  const KeptBlock& block = *std::ranges::find_if(blocks_, meets);
  return contains(block.box, box) && contains(box, block.box) ? block.array.data() : nullptr;
}

void KeptValues::fill(const KeptBlock& block, const Communicator* world) const {
  const std::size_t size = block.cell_bytes();
  const View into = block.view();
  for_each_held(blocks_, block.item, block.cells,
                [&](const KeptBlock& from, const StridedBox& cells) { copy_cells(into, from.view(), cells, size); });
  in_rounds(world, [&](int holder, int asker) {
    std::vector<StridedBox> offered;
    std::vector<std::byte> message;
    for_each_held(blocks_, block.item, pass_along(block.cells, holder, asker, *world),
                  [&](const KeptBlock& from, const StridedBox& cells) {
                    offered.push_back(cells);
                    const std::size_t start = message.size();
                    message.resize(start + packed_bytes(cells, size));
                    pack_cells(&message[start], from.view(), cells, size);
                  });
    const std::vector<StridedBox> arriving = pass_along(offered, asker, holder, *world);
    message = pass_along(message, asker, holder, *world);
    std::byte* next = message.data();
    for (const StridedBox& cells : arriving) {
      unpack_cells(into, next, cells, size);
      next += packed_bytes(cells, size);
    }
  });
}

void KeptValues::keep_only(const std::vector<Need>& needs) {
  for (KeptBlock& block : std::exchange(blocks_, {})) {
    const auto meets = [&](const Need& need) { return need.item == block.item && overlap(need.indices, block.box); };
    if (std::ranges::any_of(needs, meets)) {
      blocks_.push_back(std::move(block));
    } else {
      recycle(std::move(block));
    }
  }
}

}  // namespace cnc
