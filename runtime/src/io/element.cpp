#include "io/element.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <cstring>
#include <limits>
#include <span>

namespace cnc {
namespace {

static_assert(std::numeric_limits<long double>::digits >= 64);

constexpr ElementType half_precision{ElementKind::real, 2};

// Calls `visit` with a value of the C++ type for a real or integer `type`. Returns false if there is none.
template <class Visit>
bool with_scalar_type(ElementType type, Visit visit) {
  const auto first_match = [&](auto... samples) {
    return ((element_type<decltype(samples)>() == type && (visit(samples), true)) || ...);
  };
  return first_match(0.0, 0.0F, std::int64_t{}, std::int32_t{}, std::int16_t{}, std::int8_t{}, std::uint64_t{},
                     std::uint32_t{}, std::uint16_t{}, std::uint8_t{}, 0.0L);
}

ElementType component_of(ElementType complex) { return {ElementKind::real, complex.size / 2}; }

template <class T>
T load_as(const std::byte* cell) {
  T value;
  std::memcpy(&value, cell, sizeof value);
  return value;
}

long double load_half(const std::byte* cell) {
  const auto bits = load_as<std::uint16_t>(cell);
  const int exponent = bits >> 10 & 0x1f;
  const int fraction = bits & 0x3ff;
  double magnitude = exponent == 0 ? std::ldexp(fraction, -24) : std::ldexp(fraction + 0x400, exponent - 25);
  if (exponent == 0x1f) magnitude = fraction == 0 ? INFINITY : NAN;
  return bits >> 15 == 0 ? magnitude : -magnitude;
}

long double load_scalar(ElementType type, const std::byte* cell) {
  if (type.kind == ElementKind::boolean) return *cell == std::byte{0} ? 0 : 1;
  if (type == half_precision) return load_half(cell);
  long double value = 0;
  with_scalar_type(type, [&](auto sample) { value = load_as<decltype(sample)>(cell); });
  return value;
}

template <class T>
bool store_as(long double value, Rounding rounding, std::byte* cell) {
  if constexpr (std::is_integral_v<T>) {
    if (!(value >= std::numeric_limits<T>::min() && value <= std::numeric_limits<T>::max())) return false;
  }
  const auto stored = static_cast<T>(value);
  std::memcpy(cell, &stored, sizeof stored);
  if constexpr (std::is_floating_point_v<T>) {
    if (std::isnan(value) || (rounding == Rounding::allowed && std::isfinite(stored))) return true;
  }
  return stored == value;
}

bool store_scalar(long double value, ElementType type, Rounding rounding, std::byte* cell) {
  if (type.kind == ElementKind::boolean) return store_as<bool>(value, rounding, cell);
  bool fits = false;
  with_scalar_type(type, [&](auto sample) { fits = store_as<decltype(sample)>(value, rounding, cell); });
  return fits;
}

}  // namespace

bool is_number(ElementType type) {
  if (type.kind == ElementKind::complex) return type.size % 2 == 0 && is_number(component_of(type));
  return type == element_type<bool>() || type == half_precision || with_scalar_type(type, [](auto) {});
}

Number load_number(ElementType type, const std::byte* cell) {
  if (type.kind != ElementKind::complex) return load_scalar(type, cell);
  const ElementType component = component_of(type);
  return {load_scalar(component, cell), load_scalar(component, cell + component.size)};
}

bool store_number(Number value, ElementType type, Rounding rounding, std::byte* cell) {
  if (type.kind != ElementKind::complex) return value.imag() == 0 && store_scalar(value.real(), type, rounding, cell);
  const ElementType component = component_of(type);
  return store_scalar(value.real(), component, rounding, cell) &&
         store_scalar(value.imag(), component, rounding, cell + component.size);
}

Index convert_scalars(const std::byte* cells, Index stride, ElementType from, Index count, ElementType to,
                      Rounding rounding, std::byte* target) {
  Index stored = 0;
  with_scalar_type(from, [&]<class From>(From /*sample*/) {
    with_scalar_type(to, [&]<class To>(To /*sample*/) {
      Index i = 0;
      while (i < count && store_as<To>(load_as<From>(cells + i * stride), rounding, target + i * sizeof(To))) ++i;
      stored = i;
    });
  });
  return stored;
}

void copy_strided(const std::byte* from, Index from_stride, std::byte* to, Index to_stride, Index count,
                  std::size_t size) {
  const auto copy_each = [=](auto bytes) {
    for (Index i = 0; i < count; ++i) std::memcpy(to + i * to_stride, from + i * from_stride, bytes);
  };
  if (from_stride == to_stride && static_cast<std::size_t>(to_stride) == size) {
    std::copy_n(from, count * size, to);
  } else if (size == sizeof(double)) {
    copy_each(std::integral_constant<std::size_t, sizeof(double)>());
  } else if (size == sizeof(float)) {
    copy_each(std::integral_constant<std::size_t, sizeof(float)>());
  } else {
    copy_each(size);
  }
}

void swap_byte_order(ElementType type, std::byte* cell) {
  const std::size_t width = type.kind == ElementKind::complex ? type.size / 2 : type.size;
  for (std::byte* word = cell; word < cell + type.size; word += width) std::reverse(word, word + width);
}

std::string type_name(ElementType type) {
  const std::size_t bits = 8 * type.size;
  switch (type.kind) {
    case ElementKind::boolean:
      return "bool";
    case ElementKind::signed_integer:
      return fmt::format("int{}", bits);
    case ElementKind::unsigned_integer:
      return fmt::format("uint{}", bits);
    case ElementKind::real:
      return fmt::format("float{}", bits);
    case ElementKind::complex:
      return fmt::format("complex{}", bits);
    case ElementKind::record:
      break;
  }
  return fmt::format("{}-byte record", type.size);
}

std::string element_text(ElementType type, const std::byte* cell) {
  if (type.kind == ElementKind::boolean) return *cell == std::byte{0} ? "false" : "true";
  if (type.kind == ElementKind::complex) {
    const ElementType component = component_of(type);
    const std::string imaginary = element_text(component, cell + component.size);
    return fmt::format("{}{}{}j", element_text(component, cell), imaginary.starts_with('-') ? "" : "+", imaginary);
  }
  std::string text;
  if (!with_scalar_type(type, [&](auto sample) { text = fmt::format("{}", load_as<decltype(sample)>(cell)); })) {
    for (const std::byte byte : std::span(cell, type.size)) text += fmt::format("{:02x}", std::to_integer<int>(byte));
    return "<" + text + ">";
  }
  return text;
}

}  // namespace cnc
