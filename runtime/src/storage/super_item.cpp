#include "storage/super_item.hpp"

#include <cstring>

namespace cnc {
namespace {

constexpr Index short_row = 8;  // Cells. A shorter row is not worth a loop of its own.

// One loop of a copy. Strides are in bytes.
struct Loop {
  Index count = 1;
  Index into = 0;
  Index from = 0;
};

// Calls `work` with the element's size as a constant if it is a common one, so that a copy of it is one instruction.
void with_size(std::size_t size, const auto& work) {
  const auto common = [&]<std::size_t... Sizes>(std::index_sequence<Sizes...> /*sizes*/) {
    return ((size == Sizes && (work(std::integral_constant<std::size_t, Sizes>{}), true)) || ...);
  };
  if (!common(std::index_sequence<8, 4, 1, 2, 16>{})) work(size);
}

[[gnu::always_inline]] inline void copy_strided(std::byte* into, const std::byte* from, const Loop& loop, auto size) {
#pragma GCC unroll 4
  for (Index cell = 0; cell < loop.count; ++cell) std::memcpy(into + cell * loop.into, from + cell * loop.from, size);
}

// The source runs along `outer`. Each strip reads a few of its rows from end to end, and fills whole lines.
void copy_across(std::byte* into, const std::byte* from, const Loop& outer, const Loop& inner,
                 std::size_t element_size) {
  const Index strip = std::max<Index>(short_row, static_cast<Index>(cache_line / element_size));
  with_size(element_size, [&](auto size) {
    for (Index start = 0; start < inner.count; start += strip) {
      const Loop part{std::min(strip, inner.count - start), inner.into, inner.from};
      for (Index row = 0; row < outer.count; ++row) {
        copy_strided(into + start * inner.into + row * outer.into, from + start * inner.from + row * outer.from, part,
                     size);
      }
    }
  });
}

// The axis, other than `taken`, along which the view moves least. None only in a box with no other axis.
int row_axis(const View& view, const Box& box, int taken = -1) {
  const auto merit = [&](int axis) {
    return std::pair(std::min(extent(box, axis), short_row), -std::abs(view.stride[axis]));
  };
  int best = -1;
  for (int axis = box.rank - 1; axis >= 0; --axis) {
    if (axis != taken && (best < 0 || merit(axis) > merit(best))) best = axis;
  }
  return best;
}

// Calls `work` with the first cell of each run along those axes.
void for_each_start(Box box, std::initializer_list<int> axes, const auto& work) {
  for (const int axis : axes) {
    if (axis >= 0) box.hi[axis] = box.lo[axis];
  }
  Point cell = box.lo;
  do {
    work(cell);
  } while (advance(cell, box));
}

}  // namespace

SuperItem allocate_super_item(Pool& pool, const Box& box, std::size_t element_size, int unit_dimension,
                              int unit_stride) {
  SuperItem block{pool.allocate(volume(box) * static_cast<double>(element_size)), {.box = box, .stride = {}}};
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
  if (into_stride == from_stride && std::abs(into_stride) == size && count >= short_row) {
    const Index lowest = std::min<Index>(0, (count - 1) * into_stride);
    std::memcpy(into + lowest, from + lowest, count * size);
    return;
  }
  with_size(element_size, [&](auto known) { copy_strided(into, from, {count, into_stride, from_stride}, known); });
}

void copy_cells(const View& into, const View& from, const Box& box, std::size_t element_size) {
  const auto size = static_cast<Index>(element_size);
  const auto loop = [&](int axis) {
    return axis < 0 ? Loop{} : Loop{extent(box, axis), into.stride[axis] * size, from.stride[axis] * size};
  };
  const int along = row_axis(into, box);
  const int across = row_axis(from, box, along);
  const Loop inner = loop(along);
  const Loop outer = loop(across);
  const bool transposes = outer.count > 1 && std::abs(outer.from) < std::abs(inner.from);
  for_each_start(box, {along, across}, [&](const Point& cell) {
    std::byte* const target = address(into, cell, element_size);
    const std::byte* const source = address(from, cell, element_size);
    if (transposes) {
      copy_across(target, source, outer, inner, element_size);
      return;
    }
    for (Index row = 0; row < outer.count; ++row) {
      copy_row(target + row * outer.into, inner.into, source + row * outer.from, inner.from, inner.count, element_size);
    }
  });
}

void combine_cells(const View& into, const View& from, const Box& box, std::size_t element_size,
                   const Reducer& reducer) {
  const int along = row_axis(into, box);
  const int axis = std::max(along, 0);
  for_each_start(box, {along}, [&](const Point& cell) {
    reducer.combine(address(into, cell, element_size), into.stride[axis], address(from, cell, element_size),
                    from.stride[axis], along < 0 ? 1 : extent(box, along));
  });
}

void copy_cells(const View& into, const View& from, const StridedBox& cells, std::size_t element_size) {
  if (cells.dense()) {
    copy_cells(into, from, cells.box, element_size);
    return;
  }
  copy_cells(packed_view(into, cells, element_size), packed_view(from, cells, element_size), cells.packed(),
             element_size);
}

void combine_cells(const View& into, const View& from, const StridedBox& cells, std::size_t element_size,
                   const Reducer& reducer) {
  combine_cells(packed_view(into, cells, element_size), packed_view(from, cells, element_size), cells.packed(),
                element_size, reducer);
}

void spread_first_cell(const View& view, const Box& box, std::size_t element_size) {
  const std::byte* const first = address(view, box.lo, element_size);
  std::vector<std::byte> value(first, first + element_size);
  copy_cells(view, {value.data(), box, {}}, box, element_size);
}

void reset_cells(const View& view, const Box& box, std::size_t element_size, const Reducer& reducer) {
  const int along = row_axis(view, box);
  if (along >= 0 && extent(box, along) > 1 && view.stride[along] != 1) {
    reducer.reset(address(view, box.lo, element_size), 1);
    spread_first_cell(view, box, element_size);
    return;
  }
  for_each_start(box, {along}, [&](const Point& cell) {
    reducer.reset(address(view, cell, element_size), along < 0 ? 1 : extent(box, along));
  });
}

}  // namespace cnc
