// Lets the C++ compiler know that the bytes which a row reads are small, after looking at them. A body adds bytes as
// ints, and only a sum that is known to fit a byte is computed in lanes of that width.
#pragma once

#include <cstdint>
#include <type_traits>

#include "cnc/vector_row.hpp"

namespace cnc {

// Bytes in a row of memory: one for each step of a row, and `beyond` more.
struct Stretch {
  const void* start;
  Index beyond;
};

// Whether no byte is over `Limit`, which is one less than a power of two. It says no for a row shorter than a vector.
template <int Limit>
[[gnu::always_inline]] inline bool are_small(Index steps, const auto&... stretches) {
  using Vector [[gnu::vector_size(vector_bytes)]] = std::uint64_t;
  constexpr std::uint64_t high_bits = ~(Limit * (UINT64_MAX / UINT8_MAX));
  const auto merge = [](auto& seen, Stretch stretch, Index offset) __attribute__((always_inline)) {
    std::remove_reference_t<decltype(seen)> bytes;
    __builtin_memcpy(&bytes, static_cast<const char*>(stretch.start) + offset, sizeof bytes);
    seen |= bytes;
  };
  if (steps < vector_bytes) return false;
  std::uint64_t word = 0;
  (merge(word, stretches, 0), ...);
  if ((word & high_bits) != 0) return false;  // As in most images.

  Vector seen{};
  for (Index offset = 0; offset + vector_bytes <= steps; offset += vector_bytes) (merge(seen, stretches, offset), ...);
  const auto merge_end = [&](Stretch stretch) __attribute__((always_inline)) {
    for (Index end = steps + stretch.beyond; end > (steps & -vector_bytes); end -= vector_bytes)
      merge(seen, stretch, end - vector_bytes);
  };
  (merge_end(stretches), ...);
  for (Index lane = 0; lane < vector_bytes / Index{sizeof word}; ++lane) word |= seen[lane];
  return (word & high_bits) == 0;
}

// Calls row(flag) with the flag as a constant.
[[gnu::always_inline]] inline void with_constant(bool flag, const auto& row) {
  if (__builtin_expect_with_probability(flag, true, 0.5)) {  // GCC vectorises no loop that it takes for cold.
    row(std::true_type{});
  } else {
    row(std::false_type{});
  }
}

// The value, which is at most `Limit` if `small` holds.
template <int Limit, class T>
[[gnu::always_inline]] inline T at_most(T value, auto small) {
  return small ? static_cast<T>(value & Limit) : value;
}

// Returns its argument. Where GCC knows that an int fits a byte, the barrier keeps it from comparing all 32 bits.
template <class T>
[[gnu::always_inline]] constexpr decltype(auto) narrowed(T&& value) {
#if __has_builtin(__builtin_assoc_barrier)
  if constexpr (std::is_same_v<std::remove_const_t<std::remove_reference_t<T>>, int>) {
    if (std::is_constant_evaluated()) return int{value};
    const bool fits = static_cast<unsigned>(value) + 128U < 256U;
    return int{__builtin_constant_p(fits) && fits ? __builtin_assoc_barrier(static_cast<std::int8_t>(value)) : value};
  } else
#endif
  {
    return static_cast<T&&>(value);
  }
}

}  // namespace cnc
