// Filling this rank's part of an input array.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "io/array.hpp"
#include "io/file.hpp"
#include "io/npy.hpp"

namespace cnc {

class InputFile {
 public:
  // Reads only the header. Throws RunError if the file cannot give an array of `wanted` elements with this many axes.
  // A pipe can be read only by a lone rank.
  InputFile(const std::string& path, ElementType wanted, std::size_t axes, bool lone_rank);

  [[nodiscard]] const std::vector<Index>& shape() const { return layout_.shape; }

  // The array has this file's shape and the wanted type. Throws RunError at a value that does not convert.
  void load(const HostArray& array) const;

 private:
  void load_rows(const HostArray& array) const;
  void load_columns(const HostArray& array) const;
  template <class Visit>
  void read_cells(ElementRun run, Visit visit) const;
  void convert(std::byte* cell, const HostArray& array, Index element) const;

  File file_;
  ArrayLayout layout_;
  std::optional<RecordConversion> records_;  // Where the file names the fields of a struct.
};

// Each value depends only on the seed and its position: floats lie in [0, 1), and integers in 0..3.
// The type is a number.
void fill_random(const HostArray& array, std::uint64_t seed);

}  // namespace cnc
