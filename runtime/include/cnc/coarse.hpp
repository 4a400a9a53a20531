// The view that a coarse step gets for a block with ranges.
#pragma once

#include "cnc/ranges.hpp"
#include "cnc/stage.hpp"
#include "cnc/view_index.hpp"

namespace cnc {

// Row-major, with a unit stride along its last axis. Strides are in elements.
template <class T, int Rank>
class BlockView {
 public:
  BlockView(const char* name, const View& view) : name_(name), view_(view) {}

  [[nodiscard]] T* data() const { return reinterpret_cast<T*>(view_.data); }
  [[nodiscard]] Index extent(int axis) const { return Span{view_.box.lo[axis], view_.box.hi[axis]}.size(); }
  [[nodiscard]] Index stride(int axis) const { return view_.stride[axis]; }

  // By the item's own indices in the ranged positions.
  T& operator()(auto... indices) const {
    static_assert(sizeof...(indices) == Rank, "a block takes one index for each of its ranged positions");
    Index offset = 0;
    int axis = 0;
    ((offset += distance(axis++, indices)), ...);
    return data()[offset];
  }

 private:
  [[nodiscard]] Index distance(int axis, auto given) const {
    const int position = Rank > 1 ? axis : -1;
    const Index index = view_index(name_, position, given);
    const Index first = view_.box.lo[axis];
    const Index last = view_.box.hi[axis];
    if (index < first || index > last) outside_range(name_, position, index, first, last);
    return (index - first) * (axis + 1 == Rank ? 1 : view_.stride[axis]);
  }

  const char* name_;
  View view_;
};

}  // namespace cnc
