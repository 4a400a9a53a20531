// Finds the floating-point numbers in a value of any item type, for --trap-nan.
#pragma once

#include <array>
#include <complex>
#include <cstdint>
#include <type_traits>
#include <vector>

#include "cnc/types.hpp"
#include "cnc/unfused.hpp"

namespace cnc::trap {

struct RealField {
  std::size_t offset = 0;
  std::size_t size = 0;
};

// Those of a struct. There are none where C++ hides its fields.
std::vector<RealField> real_fields(ElementType type);

// A value as a row of elements that are not arrays.
template <class T>
struct Elements {
  using Type = T;
  static constexpr std::size_t count = 1;
};

template <class T, std::size_t N>
struct Elements<std::array<T, N>> {
  using Type = typename Elements<T>::Type;
  static constexpr std::size_t count = N * Elements<T>::count;
};

template <class T>
concept HidesReals = MayHoldFloats<T> && element_type<T>() == ElementType{ElementKind::record, sizeof(T)} &&
                     detail::field_count<T>() == 0;

// Generated code calls this on the line of each item, which is then where the warning points.
template <class T>
constexpr bool looks_into() {
  return true;
}

template <class T>
  requires HidesReals<typename Elements<T>::Type>
[[deprecated("--trap-nan cannot see the fields of this type, and does not check it")]] constexpr bool looks_into() {
  return true;
}

// Calls visit(offset, size) for each floating-point number in a T.
template <class T>
[[gnu::always_inline]] inline void for_each_real(const auto& visit) {
  using Element = typename Elements<T>::Type;
  constexpr ElementKind kind = element_type<Element>().kind;
  if constexpr (kind == ElementKind::real || kind == ElementKind::complex) {
    constexpr std::size_t size = sizeof(Element) / (kind == ElementKind::real ? 1 : 2);
    for (std::size_t offset = 0; offset < Elements<T>::count * sizeof(Element); offset += size) visit(offset, size);
  } else if constexpr (MayHoldFloats<Element>) {
    static const std::vector<RealField> fields = real_fields(element_type<Element>());
    for (std::size_t element = 0; element < Elements<T>::count; ++element) {
      for (const RealField field : fields) visit(element * sizeof(Element) + field.offset, field.size);
    }
  }
}

// Orders numbers by their size: finite ones, infinities, NaNs, and last the mark of cnc/nan_trap.hpp. It is made of
// their bits, because --fast-math would drop a test of the numbers themselves.
using Weight = std::uint64_t;

constexpr Weight infinite = 0x7FF0'0000'0000'0000;
constexpr Weight marked = ~Weight{0};

// A NaN that no arithmetic makes, and that stays the same as a float.
constexpr std::uint64_t mark_bits = 0x7FFD'EAD5'4000'0000;

Weight long_double_weight(const void* real);
bool are_same_real(const void* a, const void* b, std::size_t size);  // Any NaN is the same as another.
void store_mark(void* real, std::size_t size);

[[gnu::always_inline]] inline Weight real_weight(const void* real, std::size_t size) {
  if (size > sizeof(double)) return long_double_weight(real);
  const double value = size == sizeof(float) ? *static_cast<const float*>(real) : *static_cast<const double*>(real);
  const std::uint64_t bits = __builtin_bit_cast(std::uint64_t, value) << 1U >> 1U;
  return bits == mark_bits ? marked : bits;
}

// That of its heaviest number.
template <class T>
[[gnu::always_inline]] inline Weight weight(const T& value) {
  Weight heaviest = 0;
  for_each_real<T>([&](std::size_t offset, std::size_t size) __attribute__((always_inline)) {
    const Weight one = real_weight(reinterpret_cast<const char*>(&value) + offset, size);
    heaviest = one > heaviest ? one : heaviest;
  });
  return heaviest;
}

// Whether the value has a NaN or an infinity where `identity` does not have the same.
template <class T>
bool is_bad_beside(const T& value, const T& identity) {
  bool bad = false;
  for_each_real<T>([&](std::size_t offset, std::size_t size) {
    const char* const real = reinterpret_cast<const char*>(&value) + offset;
    bad = bad || (real_weight(real, size) >= infinite &&
                  !are_same_real(real, reinterpret_cast<const char*>(&identity) + offset, size));
  });
  return bad;
}

// Returns false if the value has no number to take the mark.
template <class T>
bool mark(T& value) {
  bool took = false;
  for_each_real<T>([&](std::size_t offset, std::size_t size) {
    store_mark(reinterpret_cast<char*>(&value) + offset, size);
    took = true;
  });
  return took;
}

}  // namespace cnc::trap
