#include "cnc/real_fields.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>

#include "io/element.hpp"
#include "io/record.hpp"

namespace cnc::trap {
namespace {

long double load_real(const void* real, std::size_t size) {
  return load_number({ElementKind::real, size}, static_cast<const std::byte*>(real)).real();
}

}  // namespace

std::vector<RealField> real_fields(ElementType type) {
  std::vector<RealField> reals;
  for (const RecordField& field : struct_fields(type).value_or(std::vector<RecordField>{})) {
    if (field.type.kind == ElementKind::real) reals.push_back({field.offset, field.type.size});
  }
  return reals;
}

Weight long_double_weight(const void* real) {
  constexpr long double greatest = std::numeric_limits<double>::max();
  const long double value = std::abs(*static_cast<const long double*>(real));
  const auto narrow = static_cast<double>(std::isfinite(value) ? std::min(value, greatest) : value);
  return real_weight(&narrow, sizeof narrow);
}

bool are_same_real(const void* a, const void* b, std::size_t size) {
  const long double first = load_real(a, size);
  const long double second = load_real(b, size);
  return first == second || (std::isnan(first) && std::isnan(second));
}

void store_mark(void* real, std::size_t size) {
  const auto value = std::bit_cast<double>(mark_bits);
  if (size == sizeof(float)) {
    *static_cast<float*>(real) = static_cast<float>(value);
  } else if (size == sizeof(double)) {
    *static_cast<double*>(real) = value;
  } else {
    *static_cast<long double*>(real) = value;
  }
}

}  // namespace cnc::trap
