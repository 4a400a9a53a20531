// Runs a row of independent steps in whole vectors, with aligned stores and no scalar remainder.
#pragma once

#include <cstdint>

#include "cnc/types.hpp"

// Before a loop whose iterations do not depend on each other. Unlike `omp simd`, these let a body throw.
#if defined(__clang__)
#define CNC_INDEPENDENT _Pragma("clang loop vectorize(assume_safety)")
#else
#define CNC_INDEPENDENT _Pragma("GCC ivdep")
#endif

namespace cnc {

#if defined(__AVX512F__)
constexpr Index vector_bytes = 64;
#elif defined(__AVX__)
constexpr Index vector_bytes = 32;
#else
constexpr Index vector_bytes = 16;
#endif

// `cell = value`. GCC vectorises the store of a struct only if it goes word by word.
template <class T>
[[gnu::always_inline]] inline void put(T& cell, const T& value) {
  if constexpr (std::is_class_v<T> && sizeof(T) <= 16 * alignof(T)) {
#pragma GCC unroll 16
    for (std::size_t at = 0; at < sizeof(T); at += alignof(T)) {
      __builtin_memcpy(reinterpret_cast<char*>(&cell) + at, reinterpret_cast<const char*>(&value) + at, alignof(T));
    }
  } else {
    cell = value;
  }
}

namespace detail {

template <Index Lanes>
[[gnu::always_inline]] inline void one_vector(Index first, const auto& step) {
  CNC_INDEPENDENT
#pragma GCC unroll 1
  for (Index lane = 0; lane < Lanes; ++lane) step(first + lane);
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

// Calls step(first) to step(last), some of them twice: the vectors at both ends overlap their neighbours. Masks would
// avoid that, but GCC leaves garbage in masked lanes, and a denormal there costs more than the row.
// stored(x) is where step(x) stores.
[[gnu::always_inline]] inline void vector_row(Index first, Index last, const auto& stored, const auto& step) {
  using Value = std::remove_reference_t<decltype(stored(first))>;
  constexpr Index size = sizeof(Value);
  constexpr Index lanes = vector_bytes / size;
  Index end = last + 1;
  if constexpr (std::is_arithmetic_v<Value> && size <= 8) {
    if (end - first >= lanes) [[likely]] {
      const auto misplaced = static_cast<Index>(reinterpret_cast<std::uintptr_t>(&stored(first)) / size % lanes);
      detail::one_vector<lanes>(first, step);
      first += lanes - misplaced;
      end = first + ((last - first) & -lanes);
      CNC_INDEPENDENT
      for (Index x = first; x < end; ++x) step(x);
      detail::one_vector<lanes>(last - lanes + 1, step);
      return;
    }
  }
  CNC_INDEPENDENT
  for (Index x = first; x < end; ++x) step(x);
}

}  // namespace cnc
