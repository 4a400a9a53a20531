#include "call/caller_array.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>
#include <numeric>

#include "model/errors.hpp"
#include "model/signature.hpp"
#include "redistribute/layout.hpp"

namespace cnc {

CallerArray::CallerArray(ArrayDescription description, int rank, int ranks)
    : array_(std::move(description)), rank_(rank), ranks_(ranks) {
  if (is_unmade()) return;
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
  const BlockCyclic& layout = *array_.layout;
  redistribution::check_layout("given", array_.shape, layout, rank_, ranks_);
  std::vector<Index> allocated = layout.local_shape(array_.shape, rank_);
  const bool empty = !layout.position(rank_) || element_count(allocated) == 0;
  std::ranges::copy(layout.leading, allocated.begin());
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
      pieces[array_.layout->members.empty() ? position : array_.layout->members[position]].push_back(piece);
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
