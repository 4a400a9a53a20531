// The header of NumPy's .npy format.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "cnc/types.hpp"
#include "io/file.hpp"
#include "io/record.hpp"

namespace cnc {

// How a file holds an array.
struct ArrayLayout {
  ElementType type;
  std::vector<Index> shape;
  std::size_t data_offset = 0;
  bool fortran_order = false;
  bool swapped = false;             // Its byte order is not this machine's.
  std::vector<RecordField> fields;  // Of a structured type, a string or a date.
};

bool has_npy_magic(const File& file);

// Throws RunError unless the header is sound and the file holds all that it promises.
ArrayLayout read_npy_header(const File& file);

// The layout of one element, from NumPy's text for its type: `f8`, `>i4` or `[('x', '<f8'), ('n', '<i4')]`.
// Throws RunError.
ArrayLayout parse_numpy_type(std::string_view text);

// All that precedes the data of a row-major array in this machine's byte order, padded to at least `length`.
std::string npy_header(ElementType type, std::span<const Index> shape, std::size_t length = 0);

// A shape as NumPy prints it: `()`, `(5,)`, `(5, 7)`.
std::string shape_text(std::span<const Index> shape);

}  // namespace cnc
