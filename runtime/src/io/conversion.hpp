// The rules by which an array, in a file or in a caller's memory, becomes one of the graph's type.
#pragma once

#include <optional>
#include <string>

#include "io/npy.hpp"
#include "model/element_run.hpp"

namespace cnc {

class Conversion {
 public:
  // Throws RunError if the source cannot give an array of `wanted` elements with this many axes. Messages call it
  // `label`.
  Conversion(ArrayLayout source, ElementType wanted, std::size_t axes, std::string label);

  [[nodiscard]] const ArrayLayout& source() const { return source_; }

  // Whether a valid element of the source is already one of the wanted type.
  [[nodiscard]] bool keeps_bytes() const;

  // The same, and every pattern of bytes is valid. That is not so for a bool.
  [[nodiscard]] bool is_plain_copy() const { return keeps_bytes() && !records_ && wanted_ != element_type<bool>(); }

  // Converts cells that lie `stride` bytes apart, and stores them one after another. `elements` says which they are,
  // counted in the source's order. Throws RunError at a value that does not convert.
  void apply(const std::byte* cells, Index stride, ElementRun elements, std::byte* target) const;

 private:
  void convert_one(std::byte* cell, Index element, std::byte* target) const;

  ArrayLayout source_;
  ElementType wanted_;
  std::string label_;
  std::optional<RecordConversion> records_;  // Where the source names the fields of a struct.
};

}  // namespace cnc
