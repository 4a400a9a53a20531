// Single elements whose types are known only at run time.
#pragma once

#include <complex>
#include <cstddef>
#include <string>

#include "cnc/types.hpp"

namespace cnc {

// Holds a value of any number type exactly: `long double` has at least 64 significant bits on x86 and Arm.
using Number = std::complex<long double>;

// Whether `load_number` knows the type.
bool is_number(ElementType type);

Number load_number(ElementType type, const std::byte* cell);

enum class Rounding { forbidden, allowed };

// Returns false if the type cannot hold the value. Rounding applies to floats, and never turns a number infinite.
[[nodiscard]] bool store_number(Number value, ElementType type, Rounding rounding, std::byte* cell);

// The same for cells that lie `stride` bytes apart, in one quick loop. Returns how many it stored: it stops at a value
// that does not fit, and takes only integers and floats.
Index convert_scalars(const std::byte* cells, Index stride, ElementType from, Index count, ElementType to,
                      Rounding rounding, std::byte* target);

// Copies elements of `size` bytes. The strides are in bytes.
void copy_strided(const std::byte* from, Index from_stride, std::byte* to, Index to_stride, Index count,
                  std::size_t size);

void swap_byte_order(ElementType type, std::byte* cell);

// NumPy's name for the type, such as `float64`.
std::string type_name(ElementType type);

// The shortest text that reads back as the same value. A record is shown as its bytes.
std::string element_text(ElementType type, const std::byte* cell);

}  // namespace cnc
