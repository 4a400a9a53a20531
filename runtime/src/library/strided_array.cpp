#include "library/strided_array.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <climits>

#include "io/element.hpp"
#include "model/errors.hpp"
#include "model/signature.hpp"
#include "redistribute/layout.hpp"

namespace cnc {
namespace {

constexpr Index most_given_axes = 64;  // As in NumPy.

std::vector<Index> axis_list(const Index* list, Index axes, std::string_view what) {
  if (axes < 0 || axes > most_given_axes) throw RunError(fmt::format("the array has {} axes", axes));
  if (list == nullptr && axes > 0) throw RunError(fmt::format("the array has no {}", what));
  std::vector<Index> numbers(list, list + axes);
  if (std::ranges::any_of(numbers, [](Index number) { return number < 0; }))
    throw RunError(fmt::format("the array has the {} {}", what, shape_text(numbers)));
  return numbers;
}

ArrayLayout given_layout(const cnc_array& given) {
  if (given.type == nullptr) throw RunError("the array has no type");
  ArrayLayout layout = parse_numpy_type(given.type);
  layout.shape = axis_list(given.shape, given.axes, "shape");
  layout.fortran_order = given.layout != nullptr;  // That is the order in which its cells are converted.
  return layout;
}

}  // namespace

StridedArray::StridedArray(const cnc_array& given, ElementType wanted, std::size_t alignment, std::size_t axes)
    : description_{given.data, wanted},
      data_(static_cast<std::byte*>(given.data)),
      alignment_(alignment),
      conversion_(given_layout(given), wanted, axes, "the array"),
      shape_(conversion_.source().shape),
      strides_(axes) {
  auto dense_stride = static_cast<Index>(conversion_.source().type.size);
  for (std::size_t axis = axes; axis-- > 0;) {
    strides_[axis] = given.strides == nullptr ? dense_stride : given.strides[axis];
    dense_stride = element_count(std::array{dense_stride, shape_[axis]});
  }
  description_.shape = given.layout == nullptr ? shape_ : axis_list(given.layout->shape, given.axes, "whole shape");
  if (given.layout == nullptr) return;

  const std::vector<Index> blocks = axis_list(given.layout->blocks, given.axes, "blocks");
  const std::vector<Index> grid = axis_list(given.layout->grid, given.axes, "grid");
  description_.layout.emplace();
  for (std::size_t axis = 0; axis < axes; ++axis)
    description_.layout->axes.push_back({blocks[axis], static_cast<int>(std::min<Index>(grid[axis], INT_MAX))});
  std::ranges::reverse(shape_);
  std::ranges::reverse(strides_);
}

bool StridedArray::is_dense() const {
  auto stride = static_cast<Index>(description_.type.size);
  for (std::size_t axis = shape_.size(); axis-- > 0; stride *= shape_[axis]) {
    if (shape_[axis] > 1 && strides_[axis] != stride) return false;
  }
  return reinterpret_cast<std::uintptr_t>(data_) % alignment_ == 0;
}

void StridedArray::find_dense_memory(int rank, int ranks) {
  if (const std::optional<BlockCyclic>& layout = description_.layout) {
    redistribution::check_layout("given", description_.shape, *layout, rank, ranks);
    const std::vector<Index> own = layout->local_shape(description_.shape, rank);
    if (own != conversion_.source().shape) {
      throw RunError(fmt::format("rank {} gives cells of shape {}, but its share has shape {}", rank,
                                 shape_text(conversion_.source().shape), shape_text(own)));
    }
  }
  const Index count = element_count(shape_);
  if (count == 0) return;
  if (data_ == nullptr) throw RunError(fmt::format("its pointer is null on rank {}", rank));
  if (conversion_.keeps_bytes() && is_dense()) return;
  description_.data = copy_.emplace(description_.type, shape_, std::vector{ElementRun{0, count}}).data();
}

// Calls `visit` with the start and the stride of each row of a corner in the caller's memory, and the row's elements in
// the copy.
template <class Visit>
void StridedArray::for_each_row(const std::vector<Index>& corner, Visit visit) const {
  const Index length = corner.empty() ? 1 : corner.back();
  const Index count = element_count(corner);
  std::vector<Index> start(corner.size());
  for (Index done = 0; done < count; done += length) {
    Index offset = 0;
    Index first = 0;
    for (std::size_t axis = 0; axis < start.size(); ++axis) {
      offset += start[axis] * strides_[axis];
      first = first * shape_[axis] + start[axis];
    }
    visit(data_ + offset, strides_.empty() ? 0 : strides_.back(), ElementRun{first, length});
    for (Index axis = std::ssize(start) - 2; axis >= 0 && ++start[axis] == corner[axis]; --axis) start[axis] = 0;
  }
}

ArrayDescription StridedArray::as_input(int rank, int ranks) {
  find_dense_memory(rank, ranks);
  if (copy_) {
    for_each_row(shape_, [&](const std::byte* cells, Index stride, ElementRun row) {
      conversion_.apply(cells, stride, row, copy_->at(row.first));
    });
  }
  return description_;
}

ArrayDescription StridedArray::as_output(int rank, int ranks) {
  if (!conversion_.keeps_bytes()) {
    const ArrayLayout& given = conversion_.source();
    throw RunError(
        given.type == description_.type
            ? "the array's elements have another byte order or padding than the graph's"
            : fmt::format("its elements are of type {}, not {}", type_name(given.type), type_name(description_.type)));
  }
  find_dense_memory(rank, ranks);
  return description_;
}

void StridedArray::write_back(std::vector<Index> filled, int rank) const {
  if (!copy_) return;
  if (description_.layout) {
    filled = description_.layout->local_shape(filled, rank);
    std::ranges::reverse(filled);
  }
  const std::size_t size = description_.type.size;
  for_each_row(filled, [&](std::byte* cells, Index stride, ElementRun row) {
    copy_strided(copy_->at(row.first), static_cast<Index>(size), cells, stride, row.count, size);
  });
}

}  // namespace cnc
