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

inline View row_major_view(std::byte* data, const Box& box) {
  View view{data, box, {}};
  Index cells = 1;
  for (int axis = box.rank - 1; axis >= 0; cells *= extent(box, axis--)) view.stride[axis] = cells;
  return view;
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

// These move cells to and from a message or a file, where they lie next to each other in row-major order.
inline std::size_t packed_bytes(const StridedBox& cells, std::size_t element_size) {
  return static_cast<std::size_t>(volume(cells.packed())) * element_size;
}

inline void pack_cells(std::byte* into, const View& from, const StridedBox& cells, std::size_t element_size) {
  copy_cells(row_major_view(into, cells.packed()), packed_view(from, cells, element_size), cells.packed(),
             element_size);
}

inline void unpack_cells(const View& into, std::byte* from, const StridedBox& cells, std::size_t element_size) {
  copy_cells(packed_view(into, cells, element_size), row_major_view(from, cells.packed()), cells.packed(),
             element_size);
}

void combine_cells(const View& into, const View& from, const Box& box, std::size_t element_size,
                   const Reducer& reducer);
void combine_cells(const View& into, const View& from, const StridedBox& cells, std::size_t element_size,
                   const Reducer& reducer);

// Copies the value of the box's first cell to all the others.
void spread_first_cell(const View& view, const Box& box, std::size_t element_size);
void reset_cells(const View& view, const Box& box, std::size_t element_size, const Reducer& reducer);

}  // namespace cnc
