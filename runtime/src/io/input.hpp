// Filling this rank's part of an input array.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>

#include "io/array.hpp"
#include "io/conversion.hpp"
#include "io/file.hpp"
#include "io/hdf5.hpp"

namespace cnc {

class InputFile {
 public:
  // Takes what follows `--in NAME=`. Of a .npy or HDF5 file it reads only the header. Throws RunError if the file
  // cannot give an array of `wanted` elements with this many axes. A pipe can be read only by a lone rank.
  InputFile(const std::string& text, ElementType wanted, std::size_t axes, bool lone_rank);

  [[nodiscard]] const std::vector<Index>& shape() const { return conversion_.source().shape; }

  // The array has this file's shape and the wanted type. Throws RunError at a value that does not convert.
  void load(const HostArray& array) const;

  // The array where it lies in the file, if it is large and needs no conversion.
  [[nodiscard]] std::optional<HostArray> mapped(ElementType wanted) const;

 private:
  ArrayLayout open(const ArrayPath& path, ElementType wanted, std::size_t axes, bool lone_rank);
  void load_rows(const HostArray& array) const;
  void load_columns(const HostArray& array) const;
  template <class Visit>
  void read_pieces(ElementRun run, Visit visit) const;

  std::optional<File> file_;  // Raw bytes or a .npy file. Text and .npz files become one, in memory.
  std::unique_ptr<Hdf5Input> set_;
  Conversion conversion_;
};

// Each value depends only on the seed and its position: floats lie in [0, 1), and integers in 0..3.
// The type is a number.
void fill_random(const HostArray& array, std::uint64_t seed);

}  // namespace cnc
