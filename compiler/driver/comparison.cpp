#include "driver/comparison.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <complex>
#include <cstring>

namespace cncc::driver {
namespace {

using cnc::ElementKind;

template <class T>
T value_at(const char* bytes) {
  T value;
  std::memcpy(&value, bytes, sizeof value);
  return value;
}

// Of one real number, or 0 for a type that has none.
std::size_t real_size(const ElementLayout& layout) {
  if (layout.kind == ElementKind::complex) return layout.bits.size() / 2;
  return layout.kind == ElementKind::real ? layout.bits.size() : 0;
}

long double real_at(const char* bytes, std::size_t size) {
  if (size == sizeof(float)) return value_at<float>(bytes);
  return size == sizeof(double) ? value_at<double>(bytes) : value_at<long double>(bytes);
}

std::string real_text(const char* bytes, std::size_t size) {
  if (size == sizeof(float)) return fmt::to_string(value_at<float>(bytes));
  return size == sizeof(double) ? fmt::to_string(value_at<double>(bytes)) : fmt::to_string(real_at(bytes, size));
}

template <class Signed>
std::string integer_text(const char* bytes, ElementKind kind) {
  if (kind == ElementKind::signed_integer) return std::to_string(value_at<Signed>(bytes));
  return std::to_string(value_at<std::make_unsigned_t<Signed>>(bytes));
}

std::string value_text(const char* bytes, const ElementLayout& layout) {
  const std::size_t size = layout.bits.size();
  if (layout.kind == ElementKind::real) return real_text(bytes, size);
  if (layout.kind == ElementKind::complex) {
    return fmt::format("({}, {})", real_text(bytes, size / 2), real_text(bytes + size / 2, size / 2));
  }
  if (layout.kind == ElementKind::record) {
    return fmt::format("the bytes {:02x}", fmt::join(std::vector<unsigned char>(bytes, bytes + size), " "));
  }
  if (size == 1) return integer_text<std::int8_t>(bytes, layout.kind);
  if (size == 2) return integer_text<std::int16_t>(bytes, layout.kind);
  return size == 4 ? integer_text<std::int32_t>(bytes, layout.kind) : integer_text<std::int64_t>(bytes, layout.kind);
}

long double largest_magnitude(std::string_view array, std::size_t size) {
  long double largest = 0;
  for (std::size_t at = 0; at < array.size(); at += size) {
    if (const long double value = real_at(&array[at], size); std::isfinite(value)) {
      largest = std::max(largest, std::abs(value));
    }
  }
  return largest;
}

bool bits_match(const char* a, const char* b, const ElementLayout& layout) {
  for (std::size_t at = 0; at < layout.bits.size(); ++at) {
    const auto lies_in_two_nans = [&](const auto& field) {
      const auto [offset, size] = field;
      return offset <= at && at < offset + size && std::isnan(real_at(a + offset, size)) &&
             std::isnan(real_at(b + offset, size));
    };
    if (((a[at] ^ b[at]) & layout.bits[at]) != 0 && std::ranges::none_of(layout.real_fields, lies_in_two_nans))
      return false;
  }
  return true;
}

bool elements_match(const char* a, const char* b, const ElementLayout& layout, std::optional<long double> slack) {
  const std::size_t real = real_size(layout);
  if (real == 0) return bits_match(a, b, layout);
  for (std::size_t part = 0; part < layout.bits.size(); part += real) {
    const long double x = real_at(a + part, real);
    const long double y = real_at(b + part, real);
    const bool is_same = (x == y && std::signbit(x) == std::signbit(y)) || (std::isnan(x) && std::isnan(y));
    if (!is_same && !(slack && std::abs(x - y) <= *slack)) return false;
  }
  return true;
}

}  // namespace

std::optional<Difference> compare_arrays(std::string_view expected, std::string_view found, const ElementLayout& layout,
                                         double tolerance) {
  std::optional<long double> slack;
  if (tolerance > 0 && real_size(layout) > 0) slack = tolerance * largest_magnitude(expected, real_size(layout));

  std::optional<Difference> difference;
  const std::size_t size = layout.bits.size();
  for (std::size_t at = 0; at < expected.size(); at += size) {
    if (elements_match(&expected[at], &found[at], layout, slack)) continue;
    if (!difference) difference = {at / size, 0, value_text(&expected[at], layout), value_text(&found[at], layout)};
    ++difference->count;
  }
  return difference;
}

double rounding_tolerance(const ElementLayout& layout) { return real_size(layout) == sizeof(float) ? 1e-4 : 1e-10; }

}  // namespace cncc::driver
