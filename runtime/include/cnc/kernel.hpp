// All that a generated file includes: typed access to a tile's buffers, and the views that bodies see.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <complex>
#include <cstdint>
#include <initializer_list>
#include <limits>
#include <stdexcept>
#include <type_traits>
#include <utility>

#include "cnc/coarse.hpp"
#include "cnc/fallback.hpp"
#include "cnc/least.hpp"
#include "cnc/ranges.hpp"
#include "cnc/reducing_row.hpp"
#include "cnc/reductions.hpp"
#include "cnc/register_block.hpp"
#include "cnc/row_groups.hpp"
#include "cnc/scatter.hpp"
#include "cnc/short_lists.hpp"
#include "cnc/small_bytes.hpp"
#include "cnc/stage.hpp"
#include "cnc/tile_parts.hpp"
#include "cnc/vector_row.hpp"

#define CNC_DEVICE  // Marks a function that a GPU may call too.

namespace cnc {

// Call it while handling what a step threw. Throws again, with the step and its tag in the message.
[[noreturn]] void step_failed(const char* step, std::initializer_list<Index> tag);

// One likely branch. Behind a long chain of &&, the C++ compiler takes a loop for cold and does not vectorise it.
[[gnu::always_inline]] inline bool all_hold(auto... conditions) {
  return __builtin_expect((1 & ... & int{conditions}), 1) != 0;
}

// A tag variable that is never negative. GCC unrolls a loop from `i - 1` to `i + 1`, and folds tests such as `a == i`
// in it, only if it sees that nothing overflows.
constexpr Index natural(Index value) { return value & (INT64_MAX >> 1); }

// A tag variable of which GCC knows nothing. Only then does it compare a loop from `i` to `j` with a view's bounds by
// their names, and so drop the view's tests.
[[gnu::always_inline]] inline Index opaque(Index value) {
  asm("" : "+r"(value));
  return value;
}

// A buffer that holds each of its cells for the whole tile.
template <class T, int Rank, int UnitDimension = -1, int UnitStride = 1>
class Cells {
 public:
  explicit Cells(const Buffer& buffer) : Cells(buffer, Dimensions{}) {}

  [[gnu::always_inline]] T& operator()(auto... cell) const {
    return (data_ + across(Dimensions{}, cell...))[along(Dimensions{}, cell...)];
  }

  // Whether the tile may read this cell here after making it.
  [[gnu::always_inline]] bool wants(auto... cell) const { return fed_ && holds(Dimensions{}, cell...); }

  // From its first cell to its last.
  [[nodiscard, gnu::always_inline]] Index bytes() const { return span(Dimensions{}) * Index{sizeof(T)}; }

 private:
  using Dimensions = std::make_integer_sequence<int, Rank>;

  template <int... D>
  Cells(const Buffer& buffer, std::integer_sequence<int, D...> dimensions)
      : data_(reinterpret_cast<T*>(buffer.data) -
              (buffer.data == nullptr ? 0 : along(dimensions, buffer.box.lo[D]...))),
        lo_{buffer.box.lo[D]...},
        hi_{buffer.box.hi[D]...},
        stride_{buffer.stride[D]...},
        fed_(buffer.fed) {}

  // The two parts of a cell's offset. A loop along memory then adds nothing but its index.
  template <int... D>
  [[gnu::always_inline]] Index across(std::integer_sequence<int, D...> /*dimensions*/, auto... cell) const {
    return (0 + ... + (D == UnitDimension ? 0 : (cell - lo_[D]) * stride_[D]));
  }

  template <int... D>
  [[gnu::always_inline]] static Index along(std::integer_sequence<int, D...> /*dimensions*/, auto... cell) {
    return (0 + ... + (D == UnitDimension ? cell * UnitStride : 0));
  }

  template <int... D>
  [[gnu::always_inline]] bool holds(std::integer_sequence<int, D...> /*dimensions*/, auto... cell) const {
    return ((lo_[D] <= cell && cell <= hi_[D]) && ...);
  }

  template <int... D>
  [[nodiscard, gnu::always_inline]] Index span(std::integer_sequence<int, D...> /*dimensions*/) const {
    return data_ == nullptr ? 0 : (1 + ... + ((hi_[D] - lo_[D]) * greatest(stride_[D], -stride_[D])));
  }

  T* data_;
  Index lo_[Rank + 1];  // GCC inlines the accessors of a std::array late. The last entry lets Rank be 0.
  Index hi_[Rank + 1];
  Index stride_[Rank + 1];
  bool fed_;
};

// The same for a scatter's partial values, which tell the runtime where they are no longer the identity.
template <class T, int... Layout>
class MarkedCells : public Cells<T, Layout...> {
 public:
  explicit MarkedCells(const Buffer& buffer)
      : Cells<T, Layout...>(buffer), first_(reinterpret_cast<T*>(buffer.data)), marks_(buffer.marks) {}

  [[gnu::always_inline]] T& marked(T& cell) const {
    if (marks_ != nullptr) [[unlikely]]
      __atomic_store_n(marks_ + static_cast<std::size_t>(&cell - first_) / cells_per_mark, true, __ATOMIC_RELAXED);
    return cell;
  }

 private:
  T* first_;
  bool* marks_;
};

// The same for a gather's buffer, if that may have gaps.
template <class T, int... Layout>
class GappedCells : public Cells<T, Layout...> {
 public:
  explicit GappedCells(const Buffer& buffer)
      : Cells<T, Layout...>(buffer), first_(reinterpret_cast<T*>(buffer.data)), gaps_(buffer.gaps) {}

  [[gnu::always_inline]] T& operator()(auto... indices) const {
    T& cell = Cells<T, Layout...>::operator()(indices...);
    if (gaps_ != nullptr && !gaps_->present[&cell - first_]) [[unlikely]]
      gaps_->fill(&cell - first_);
    return cell;
  }

 private:
  T* first_;
  Gaps* gaps_;
};

template <bool WithGaps, class T, int... Layout>
using GatheredCells = std::conditional_t<WithGaps, GappedCells<T, Layout...>, Cells<T, Layout...>>;

// A buffer folded to `Count` planes. `Axes` index a plane, and the last has unit stride.
template <bool Turns, class T, int Count, int Drift, int StreamedAxis, int... Axes>
class FoldedCells {
 public:
  FoldedCells(const Buffer& buffer, Index first_wave)
      : data_(reinterpret_cast<Word*>(buffer.data)),
        word_stride_(buffer.word_stride),
        plane_stride_(buffer.stride[StreamedAxis]),
        first_wave_(first_wave),
        ring_(buffer.ring),
        lo_{buffer.box.lo[Axes]...},
        stride_{buffer.stride[Axes]...} {}

  [[gnu::always_inline]] void select(Index wave) {
    slot_ = floor_mod(wave - first_wave_, Count);
    drifted_ = (wave - first_wave_) * Drift;
    if constexpr (Turns) {
      turned_ = ring_.start(floor_div(wave - first_wave_, Count));
      turned_before_ = turned_ - ring_.turn + (turned_ < ring_.turn ? ring_.length : 0);
    }
  }

  // A cell of the plane that is `Back` waves behind the selected one.
  template <int Back>
  [[gnu::always_inline]] decltype(auto) at(auto... cell) const {
    const Index slot = wrapped(slot_ - Back % Count, Count);
    const std::array<Index, rank> position{cell...};
    Index row = row_offset(std::make_index_sequence<rank - 1>{}, position);
    if constexpr (Turns) {
      static_assert(Back <= Count);
      const Index before = Back == 0 ? 0 : Back == Count ? -1 : (slot_ - Back) >> 63;
      row = wrapped(row + ((turned_before_ & before) | (turned_ & ~before)) - ring_.length, ring_.length);
    }
    Word* const plane = data_ + (slot * plane_stride_ - drifted_ + Index{Back} * Drift);
    Word* const origin = plane + (row - lo_[rank - 1]);  // Neighbours in a row then share one pointer.
    return detail::Scratch<T>::cell(origin + position[rank - 1], word_stride_);
  }

  [[nodiscard, gnu::always_inline]] Index bytes() const { return Count * plane_stride_ * Index{sizeof(Word)}; }

 private:
  using Word = typename detail::Scratch<T>::Word;

  static constexpr std::size_t rank = sizeof...(Axes);

  // This has no branch, because GCC would copy a row's loads into both of its arms and then not vectorise them.
  [[gnu::always_inline]] static Index wrapped(Index value, Index length) { return value + (length & (value >> 63)); }

  template <std::size_t... D>
  [[gnu::always_inline]] Index row_offset(std::index_sequence<D...> /*dimensions*/,
                                          const std::array<Index, rank>& position) const {
    return (0 + ... + ((position[D] - lo_[D]) * stride_[D]));
  }

  Word* data_;
  Index word_stride_;
  Index plane_stride_;
  Index first_wave_;
  Ring ring_;
  Index slot_ = 0;
  Index drifted_ = 0;
  Index turned_ = 0;  // Where the selected plane starts in its ring, and where the one that it replaces does.
  Index turned_before_ = 0;
  std::array<Index, rank> lo_;
  std::array<Index, rank> stride_;
};

template <class T, int... Layout>
using Planes = FoldedCells<false, T, Layout...>;

template <class T, int... Layout>
using Rings = FoldedCells<true, T, Layout...>;

}  // namespace cnc
