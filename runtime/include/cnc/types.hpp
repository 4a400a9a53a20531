// Indices and element types, as generated code and the runtime both see them.
#pragma once

#include <complex>
#include <cstddef>
#include <cstdint>
#include <type_traits>

namespace cnc {

using Index = std::int64_t;

// `/` and `%` as keys have them. The divisor is positive.
constexpr Index floor_div(Index a, Index b) { return a / b - (a % b < 0 ? 1 : 0); }
constexpr Index floor_mod(Index a, Index b) { return a % b + (a % b < 0 ? b : 0); }
constexpr Index ceil_div(Index a, Index b) { return a / b + (a % b > 0 ? 1 : 0); }

// The values are NumPy's letters for the same kinds.
enum class ElementKind : char {
  boolean = 'b',
  signed_integer = 'i',
  unsigned_integer = 'u',
  real = 'f',
  complex = 'c',
  record = 'V'
};

struct ElementType {
  ElementKind kind = ElementKind::record;
  std::size_t size = 0;

  bool operator==(const ElementType&) const = default;
};

template <class T>
constexpr ElementType element_type() {
  if constexpr (std::is_same_v<T, bool>) {
    return {ElementKind::boolean, sizeof(T)};
  } else if constexpr (std::is_integral_v<T> && sizeof(T) <= sizeof(Index)) {
    return {std::is_signed_v<T> ? ElementKind::signed_integer : ElementKind::unsigned_integer, sizeof(T)};
  } else if constexpr (std::is_floating_point_v<T>) {
    return {ElementKind::real, sizeof(T)};
  } else if constexpr (std::is_same_v<T, std::complex<float>> || std::is_same_v<T, std::complex<double>>) {
    return {ElementKind::complex, sizeof(T)};
  } else {
    return {ElementKind::record, sizeof(T)};
  }
}

}  // namespace cnc
