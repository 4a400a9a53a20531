// How every kind of view takes an index from a body. A plain cast would read `w(i - 0.5)` as some other cell.
#pragma once

#include <type_traits>
#include <utility>

#include "cnc/types.hpp"

namespace cnc {

// A floating type, or a class that converts to one.
template <class T>
concept MayBeFractional = std::is_convertible_v<T, double> && !std::is_integral_v<decltype(+std::declval<T>())>;

// Whether an Index holds the value exactly. Being constexpr lets a GPU call it.
template <class T>
[[gnu::always_inline]] constexpr bool is_index([[maybe_unused]] T value) {
  if constexpr (MayBeFractional<T>) {
    using Real = std::conditional_t<(sizeof(T) > sizeof(double)), long double, double>;
    const auto real = static_cast<Real>(value);
    // The cast is undefined beyond these bounds, and for a NaN, which fails both tests.
    return real >= -0x1p63 && real < 0x1p63 && static_cast<Real>(static_cast<Index>(real)) == real;
  } else {
    return true;
  }
}

// Throws std::out_of_range. `position` counts the view's ranges from 0, and is -1 if it has only one.
[[noreturn, gnu::cold]] void not_an_index(const char* name, int position, long double value);

template <class T>
[[gnu::always_inline]] inline Index view_index([[maybe_unused]] const char* name, [[maybe_unused]] int position,
                                               T value) {
  if constexpr (MayBeFractional<T>) {
    if (!is_index(value)) not_an_index(name, position, static_cast<long double>(value));
  }
  return static_cast<Index>(value);
}

}  // namespace cnc
