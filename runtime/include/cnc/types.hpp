// Indices and element types, as generated code and the runtime both see them.
#pragma once

#include <array>
#include <complex>
#include <cstddef>
#include <cstdint>
#include <type_traits>

#include "cnc/aggregates.hpp"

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

struct FieldSource;

struct ElementType {
  ElementKind kind = ElementKind::record;
  std::size_t size = 0;

  // Initialises a struct field by field, which shows the runtime its layout. Null unless it is an aggregate.
  void (*initialise)(void* record, FieldSource& fields) = nullptr;

  constexpr bool operator==(const ElementType& other) const { return kind == other.kind && size == other.size; }
};

// Gives the fields of a struct their values, in order.
struct FieldSource {
  virtual void next(ElementType type, bool is_character, void* value) = 0;

 protected:
  ~FieldSource() = default;
};

template <class T>
constexpr ElementType element_type();

namespace detail {

struct NextField {
  FieldSource& fields;

  template <Field T>
  operator T() const {
    using Number = typename std::conditional_t<std::is_enum_v<T>, std::underlying_type<T>, std::type_identity<T>>::type;
    std::array<char, sizeof(T)> value{};
    fields.next(element_type<Number>(), is_character<T>, value.data());
    return __builtin_bit_cast(T, value);
  }
};

}  // namespace detail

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
  } else if constexpr (detail::field_count<T>() > 0) {
    return {ElementKind::record, sizeof(T),
            [](void* record, FieldSource& fields) { detail::initialise<T>(record, detail::NextField{fields}); }};
  } else {
    return {ElementKind::record, sizeof(T)};
  }
}

}  // namespace cnc
