// Super-items: strided boxes of cells, and copies between them.
#pragma once

#include "sets/strided_box.hpp"
#include "storage/memory.hpp"

namespace cnc {

// A view of a caller's array has no memory of its own.
struct SuperItem {
  Memory memory;
  View view;
};

inline std::byte* address(const View& view, const Point& cell, std::size_t element_size) {
  Index offset = 0;
  for (int axis = 0; axis < view.box.rank; ++axis) offset += (cell[axis] - view.box.lo[axis]) * view.stride[axis];
  return view.data + offset * static_cast<Index>(element_size);
}

inline View part_of(const View& view, const Box& box, std::size_t element_size) {
  return {address(view, box.lo, element_size), box, view.stride};
}

// The view in which the cells are next to each other. Its box is cells.packed().
inline View packed_view(const View& view, const StridedBox& cells, std::size_t element_size) {
  View packed{address(view, cells.box.lo, element_size), cells.packed(), view.stride};
  for (int axis = 0; axis < cells.box.rank; ++axis) packed.stride[axis] *= cells.step[axis];
  return packed;
}

// Dense and row-major, except that `unit_dimension`, if there is one, is innermost and has that stride.
SuperItem allocate_super_item(Pool& pool, const Box& box, std::size_t element_size, int unit_dimension = -1,
                              int unit_stride = 1);

// Strides are in bytes.
void copy_row(std::byte* into, Index into_stride, const std::byte* from, Index from_stride, Index count,
              std::size_t element_size);

void copy_cells(const View& into, const View& from, const Box& box, std::size_t element_size);
void copy_cells(const View& into, const View& from, const StridedBox& cells, std::size_t element_size);
void combine_cells(const View& into, const View& from, const Box& box, std::size_t element_size,
                   const Reducer& reducer);
void combine_cells(const View& into, const View& from, const StridedBox& cells, std::size_t element_size,
                   const Reducer& reducer);

// Copies the value of the box's first cell to all the others.
void spread_first_cell(const View& view, const Box& box, std::size_t element_size);
void reset_cells(const View& view, const Box& box, std::size_t element_size, const Reducer& reducer);

}  // namespace cnc
