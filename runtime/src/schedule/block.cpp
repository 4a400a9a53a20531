#include "schedule/block.hpp"

#include <cstring>

namespace cnc {
namespace {

constexpr Index short_row = 8;           // Cells. A shorter row is not worth a loop of its own.
constexpr Index transposed_strip = 128;  // Cells of a row, so that the lines that it crosses stay in cache.

template <std::size_t Size>
void copy_strided(std::byte* into, Index into_stride, const std::byte* from, Index from_stride, Index count) {
#pragma GCC unroll 4
  for (Index cell = 0; cell < count; ++cell) std::memcpy(into + cell * into_stride, from + cell * from_stride, Size);
}

// Calls row(first cell, axis, count) until the box is covered.
template <class Row>
void for_each_row(const View& into, const View& from, const Box& box, const Row& row) {
  if (box.rank == 0) {
    row(box.lo, 0, 1);
    return;
  }
  const auto merit = [&](int axis) {
    return std::pair(std::min(extent(box, axis), short_row), -std::abs(into.stride[axis]));
  };
  int inner = box.rank - 1;
  for (int axis = inner - 1; axis >= 0; --axis) inner = merit(axis) > merit(inner) ? axis : inner;

  const Index length = std::abs(from.stride[inner]) == 1 ? extent(box, inner) : transposed_strip;
  for (Box starts = box; starts.lo[inner] <= box.hi[inner]; starts.lo[inner] += length) {
    starts.hi[inner] = starts.lo[inner];
    const Index count = std::min(length, box.hi[inner] - starts.lo[inner] + 1);
    Point cell = starts.lo;
    do {
      row(cell, inner, count);
    } while (advance(cell, starts));
  }
}

}  // namespace

Block allocate_block(Pool& pool, const Box& box, std::size_t element_size, int unit_dimension, int unit_stride) {
  Block block{pool.allocate(volume(box) * static_cast<double>(element_size)), {.box = box, .stride = {}}};
  block.view.data = block.memory.data();
  Index count = 1;
  if (unit_dimension >= 0) {
    count = extent(box, unit_dimension);
    block.view.stride[unit_dimension] = unit_stride;
    if (unit_stride < 0) block.view.data += (count - 1) * static_cast<Index>(element_size);
  }
  for (int axis = box.rank - 1; axis >= 0; --axis) {
    if (axis == unit_dimension) continue;
    block.view.stride[axis] = count;
    count *= extent(box, axis);
  }
  return block;
}

void copy_row(std::byte* into, Index into_stride, const std::byte* from, Index from_stride, Index count,
              std::size_t element_size) {
  const auto size = static_cast<Index>(element_size);
  if (into_stride == size && from_stride == size && count >= short_row) {
    std::memcpy(into, from, count * size);
    return;
  }
  switch (element_size) {
    case 1:
      return copy_strided<1>(into, into_stride, from, from_stride, count);
    case 2:
      return copy_strided<2>(into, into_stride, from, from_stride, count);
    case 4:
      return copy_strided<4>(into, into_stride, from, from_stride, count);
    case 8:
      return copy_strided<8>(into, into_stride, from, from_stride, count);
    case 16:
      return copy_strided<16>(into, into_stride, from, from_stride, count);
    default:
      for (Index cell = 0; cell < count; ++cell)
        std::memcpy(into + cell * into_stride, from + cell * from_stride, size);
  }
}

void copy_cells(const View& into, const View& from, const Box& box, std::size_t element_size) {
  const auto size = static_cast<Index>(element_size);
  for_each_row(into, from, box, [&](const Point& cell, int axis, Index count) {
    copy_row(address(into, cell, element_size), into.stride[axis] * size, address(from, cell, element_size),
             from.stride[axis] * size, count, element_size);
  });
}

void combine_cells(const View& into, const View& from, const Box& box, std::size_t element_size,
                   const Reducer& reducer) {
  for_each_row(into, from, box, [&](const Point& cell, int axis, Index count) {
    reducer.combine(address(into, cell, element_size), into.stride[axis], address(from, cell, element_size),
                    from.stride[axis], count);
  });
}

}  // namespace cnc
