// Arrays in HDF5 files, and so in NetCDF-4 files. Everything here throws RunError, and always does in a build without
// HDF5.
#pragma once

#include <memory>
#include <span>
#include <string>

#include "io/array.hpp"
#include "io/conversion.hpp"
#include "io/named_array.hpp"

namespace cnc {

class Hdf5Input {
 public:
  Hdf5Input() = default;
  Hdf5Input(const Hdf5Input&) = delete;
  Hdf5Input& operator=(const Hdf5Input&) = delete;
  virtual ~Hdf5Input() = default;

  // Of the set as it is in memory, once HDF5 has unpacked it.
  [[nodiscard]] virtual ArrayLayout layout() const = 0;

  // Reads only boxes around the array's part.
  virtual void load(const Conversion& conversion, const HostArray& array) const = 0;
};

// A pair of floats is a complex number only if that is what is `wanted`.
std::unique_ptr<Hdf5Input> open_hdf5_input(const ArrayPath& path, ElementType wanted);

// Throws unless these sets can be written without harm to the rest of the file, which need not exist.
void check_hdf5_writable(const std::string& file, std::span<const NamedArray> arrays);

// Fills the empty file `copy` with the file, in which these sets are added or replaced.
void write_hdf5_copy(const std::string& file, const std::string& copy, std::span<const NamedArray> arrays);

}  // namespace cnc
