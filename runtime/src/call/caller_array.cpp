#include "call/caller_array.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>
#include <numeric>
#include <set>

#include "model/errors.hpp"
#include "model/signature.hpp"

namespace cnc {

CallerArray::CallerArray(ArrayDescription description, int rank, int ranks)
    : array_(std::move(description)), rank_(rank), ranks_(ranks) {
  if (std::ranges::any_of(array_.shape, [](Index extent) { return extent < 0; }))
    throw RunError("an extent is negative");
  if (array_.layout) {
    lay_out_block_cyclic();
  } else if (rank == 0) {
    local_count_ = element_count(array_.shape);
  }
  if (local_count_ > 0 && array_.data == nullptr) throw RunError(fmt::format("its pointer is null on rank {}", rank));
}

void CallerArray::lay_out_block_cyclic() {
  BlockCyclic& layout = *array_.layout;
  const std::size_t axes = array_.shape.size();
  if (layout.axes.size() != axes || (!layout.leading.empty() && layout.leading.size() + 1 != axes)) {
    throw RunError(fmt::format("its layout is not one for {} axes", axes));
  }
  Index positions = 1;
  for (const CyclicAxis& axis : layout.axes) {
    if (axis.block < 1 || axis.first < 0 || axis.first >= axis.ranks) {
      throw RunError("its layout needs blocks of at least 1, and the first block within the grid");
    }
    positions *= axis.ranks;
    if (positions > ranks_) throw RunError(fmt::format("its grid is larger than the communicator of {}", ranks_));
  }
  if (layout.members.empty()) {
    layout.members.resize(positions);
    std::iota(layout.members.begin(), layout.members.end(), 0);
  }
  const std::set<int> members(layout.members.begin(), layout.members.end());
  if (std::ssize(layout.members) != positions || std::ssize(members) != positions || *members.begin() < 0 ||
      *members.rbegin() >= ranks_) {
    throw RunError("its grid needs a different rank of the communicator at each position");
  }
  if (!members.contains(rank_)) return;

  std::vector<Index> allocated = layout.local_shape(array_.shape, rank_);
  const bool empty = element_count(allocated) == 0;
  for (std::size_t axis = 0; axis < layout.leading.size(); ++axis) {
    if (layout.leading[axis] < allocated[axis]) {
      throw RunError(fmt::format("its leading extent {} is less than the {} cells that rank {} holds",
                                 layout.leading[axis], allocated[axis], rank_));
    }
    allocated[axis] = layout.leading[axis];
  }
  local_count_ = empty ? 0 : element_count(allocated);
  std::exclusive_scan(allocated.begin(), allocated.end(), std::back_inserter(strides_), Index{1}, std::multiplies());
}

std::span<std::byte> CallerArray::memory() const {
  return {static_cast<std::byte*>(const_cast<void*>(array_.data)), local_count_ * array_.type.size};
}

std::vector<std::vector<ElementRun>> CallerArray::by_holder(std::span<const ElementRun> runs) const {
  std::vector<std::vector<ElementRun>> pieces(ranks_);
  if (!array_.layout) {
    pieces[0].assign(runs.begin(), runs.end());
    return pieces;
  }
  for (ElementRun rest : runs) {
    while (rest.count > 0) {
      ElementRun piece = rest;
      Index position = 0;
      Index positions_within = 1;
      Index element = rest.first;
      for (std::size_t axis = array_.shape.size(); axis-- > 0;) {
        const CyclicAxis& cyclic = array_.layout->axes[axis];
        const Index index = element % array_.shape[axis];
        element /= array_.shape[axis];
        if (axis + 1 == array_.shape.size()) {
          piece.count = std::min(piece.count, array_.shape[axis] - index);
          if (cyclic.ranks > 1) piece.count = std::min(piece.count, cyclic.block - index % cyclic.block);
        }
        position += (index / cyclic.block + cyclic.first) % cyclic.ranks * positions_within;
        positions_within *= cyclic.ranks;
      }
      pieces[array_.layout->members[position]].push_back(piece);
      rest = {rest.first + piece.count, rest.count - piece.count};
    }
  }
  return pieces;
}

std::byte* CallerArray::local_cell(Index element) const {
  Index offset = strides_.empty() ? element : 0;
  for (std::size_t axis = strides_.size(); axis-- > 0;) {
    const CyclicAxis& cyclic = array_.layout->axes[axis];
    const Index index = element % array_.shape[axis];
    element /= array_.shape[axis];
    offset += (index / cyclic.block / cyclic.ranks * cyclic.block + index % cyclic.block) * strides_[axis];
  }
  return memory().data() + offset * array_.type.size;
}

void CallerArray::read(ElementRun piece, std::byte* elements) const {
  const std::size_t size = array_.type.size;
  const std::byte* cell = local_cell(piece.first);
  if (is_contiguous()) {
    std::copy_n(cell, piece.count * size, elements);
    return;
  }
  for (Index i = 0; i < piece.count; ++i) std::memcpy(elements + i * size, cell + i * strides_.back() * size, size);
}

void CallerArray::write(ElementRun piece, const std::byte* elements) const {
  const std::size_t size = array_.type.size;
  std::byte* cell = local_cell(piece.first);
  if (is_contiguous()) {
    std::copy_n(elements, piece.count * size, cell);
    return;
  }
  for (Index i = 0; i < piece.count; ++i) std::memcpy(cell + i * strides_.back() * size, elements + i * size, size);
}

}  // namespace cnc
