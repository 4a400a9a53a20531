// Runs a row of independent steps in whole vectors, with aligned stores and no scalar remainder.
#pragma once

#include <cstdint>
#include <type_traits>

#include "cnc/prefetch.hpp"
#include "cnc/types.hpp"
#include "cnc/words.hpp"

// Before a loop whose iterations do not depend on each other. Unlike `omp simd`, these let a body throw.
// A loop over 16 lanes is too long to be unrolled before it is vectorised, and short enough afterwards.
#if defined(__clang__)
#define CNC_INDEPENDENT _Pragma("clang loop vectorize(assume_safety)")
#define CNC_LANES_IN_REGISTERS CNC_INDEPENDENT
#else
#define CNC_INDEPENDENT _Pragma("GCC ivdep") _Pragma("GCC unroll 1")
#define CNC_LANES_IN_REGISTERS _Pragma("GCC ivdep") _Pragma("GCC unroll 4")
#endif

namespace cnc {

#if defined(__AVX512F__)
constexpr Index vector_bytes = 64;
#elif defined(__AVX__)
constexpr Index vector_bytes = 32;
#else
constexpr Index vector_bytes = 16;
#endif

namespace detail {

template <Index Lanes>
[[gnu::always_inline]] inline void one_vector(Index first, const auto& step) {
  CNC_INDEPENDENT
  for (Index lane = 0; lane < Lanes; ++lane) step(first + lane);
}

// The integer as wide as a value of that size. A mask of lanes costs least if it is made at the width of its values.
template <std::size_t Size>
using LaneNumber = std::conditional_t<
    Size == 1, std::int8_t,
    std::conditional_t<Size == 2, std::int16_t, std::conditional_t<Size == 4, std::int32_t, std::int64_t>>>;

// One vector whose fresh lanes are the `count` from lane `from` on.
template <Index Lanes, class Number>
[[gnu::always_inline]] inline void part_of_vector(Index first, Index from, Index count, const auto& step) {
  using Unsigned = std::make_unsigned_t<Number>;
  auto number = static_cast<Unsigned>(-from);
  CNC_INDEPENDENT
  for (Index lane = 0; lane < Lanes; ++lane, ++number) step(first + lane, lane, number < static_cast<Unsigned>(count));
}

}  // namespace detail

// Calls `step` for the part of a row of independent steps that lies outside its interior. A stencil's row has a step or
// two at each end, which cost less than setting up a vector loop.
[[gnu::always_inline]] inline void row_borders(Index first, Index last, bool has_interior, Index inner_first,
                                               Index inner_last, const auto& step) {
  constexpr Index few = 8;
  if (has_interior && (last - first) - (inner_last - inner_first) <= few) [[likely]] {
    for (Index x = first == inner_first ? inner_last + 1 : first; x <= last;) {
      step(x);
      x = x + 1 == inner_first ? inner_last + 1 : x + 1;
    }
    return;
  }
  for (Index from = first, to = has_interior ? inner_first - 1 : last;; from = inner_last + 1, to = last) {
    CNC_INDEPENDENT
    for (Index x = from; x <= to; ++x) step(x);
    if (to == last) break;
  }
}

// Calls step(x, lane, fresh) for first..last, where stored(x) is the cell that it stores. The vectors at both ends
// overlap their neighbours, so some x come twice, but each is fresh only once. A step that is not fresh loads its
// operands and puts back what it finds. Masks would avoid that, but GCC leaves garbage in the lanes of a masked load,
// and a denormal there costs more than the row.
[[gnu::always_inline]] inline void vector_row(Index first, Index last, const auto& stored, const auto& ahead,
                                              const auto& step) {
  using Value = std::remove_reference_t<decltype(stored(first))>;
  constexpr Index size = sizeof(Value);
  if constexpr (std::is_arithmetic_v<Value> && size <= 8) {
    constexpr Index lanes = vector_bytes / size;
    using Number = detail::LaneNumber<size>;
    if (last - first + 1 >= lanes) [[likely]] {
      const Index head = lanes - static_cast<Index>(reinterpret_cast<std::uintptr_t>(&stored(first)) / size % lanes);
      detail::part_of_vector<lanes, Number>(first, 0, head, step);
      first += head;
      const Index end = first + ((last + 1 - first) & -lanes);
      if (ahead.pays) {  // GCC vectorises no loop that holds a prefetch.
        ahead.fetch(first - lanes);
        for (Index x = first; x < end; x += lanes) {
          ahead.fetch(x);
          CNC_INDEPENDENT
          for (Index lane = 0; lane < lanes; ++lane) step(x + lane, 0, true);
        }
        ahead.fetch(end);
      } else {
        CNC_INDEPENDENT
        for (Index x = first; x < end; ++x) step(x, 0, true);
      }
      const Index tail = last + 1 - end;
      if (tail > 0) detail::part_of_vector<lanes, Number>(last + 1 - lanes, lanes - tail, tail, step);
      return;
    }
  }
  CNC_INDEPENDENT
  for (Index x = first; x <= last; ++x) step(x, 0, true);
}

}  // namespace cnc
