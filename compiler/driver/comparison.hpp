// Compares two arrays whose element type is known only at run time.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "cnc/types.hpp"

namespace cncc::driver {

struct ElementLayout {
  cnc::ElementKind kind = cnc::ElementKind::record;
  std::vector<unsigned char> bits;                                    // One mask for each byte. Padding is 0.
  std::vector<std::pair<std::size_t, std::size_t>> real_fields = {};  // Of a struct: each one's offset and size.
};

struct Difference {
  std::size_t first = 0;  // The number of the element.
  std::size_t count = 0;
  std::string expected;  // The two values of the first.
  std::string found;
};

// Elements match if their bits do, except that any NaN matches another, also in a struct's field. Real and complex ones
// also match within `tolerance` times the largest finite magnitude in `expected`, unless the tolerance is 0.
std::optional<Difference> compare_arrays(std::string_view expected, std::string_view found, const ElementLayout& layout,
                                         double tolerance);

// A tolerance for sums of this type that are taken in another order.
double rounding_tolerance(const ElementLayout& layout);

}  // namespace cncc::driver
