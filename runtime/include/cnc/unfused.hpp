// Keeps GCC 12 from fusing the products of complex numbers.
//
// Where it vectorises neighbouring stores of `a * b - c` and `d * e + f` as one group, GCC 12 emits vfmaddsub in spite
// of -ffp-contract=off. Vector and scalar loops then round differently, so results change with the tile size. No option
// turns that off in loops, but neighbours form a group only if the same operations make them. Every other word of a
// value therefore passes through a barrier, which costs no instruction, and GCC vectorises the loop word by word.
// Outside loops, -fno-tree-slp-vectorize does the same.
#pragma once

#include <cstddef>
#include <cstdint>
#include <type_traits>

#if __GNUC__ == 12 && !defined(__clang__) && !defined(__CUDACC__) && !defined(__FAST_MATH__)
#define CNC_COMPILER_FUSES
#endif

namespace cnc {

// A struct of integers with no padding has only one representation of each value.
template <class T>
concept MayHoldFloats = std::is_class_v<T> && std::is_trivially_copyable_v<T> &&
                        !std::has_unique_object_representations_v<T> && alignof(T) >= 4;

// For an element that a body's own loop may write, where no barrier can go. That loop then stays scalar.
template <class T>
[[gnu::always_inline]] inline T& unfused_element(T* element) {
#ifdef CNC_COMPILER_FUSES
  if constexpr (MayHoldFloats<T>) asm("" : "+r"(element));
#endif
  return *element;
}

// Call it on a value between computing and storing it. Values that may be stored side by side take successive
// positions. Being constexpr lets a GPU call it.
template <class T>
[[gnu::always_inline]] constexpr void keep_unfused([[maybe_unused]] T& value,
                                                   [[maybe_unused]] std::size_t position = 0) {
#ifdef CNC_COMPILER_FUSES
  constexpr std::size_t most_words = 64;
  if constexpr (std::is_array_v<T>) {
#pragma GCC unroll 64
    for (auto& element : value) keep_unfused(element, position++);
  } else if constexpr (std::is_floating_point_v<T>) {
    if (position % 2 == 1) value = __builtin_assoc_barrier(value);
  } else if constexpr (MayHoldFloats<T>) {
    using Word = std::conditional_t<alignof(T) == 4, std::uint32_t, std::uint64_t>;
    if constexpr (sizeof(T) <= most_words * sizeof(Word)) {
      char* const bytes = reinterpret_cast<char*>(&value);
#pragma GCC unroll 64
      for (std::size_t at = sizeof(Word); at < sizeof(T); at += 2 * sizeof(Word)) {
        Word word;
        __builtin_memcpy(&word, bytes + at, sizeof word);
        word = __builtin_assoc_barrier(word);
        __builtin_memcpy(bytes + at, &word, sizeof word);
      }
    }
  }
#endif
}

}  // namespace cnc
