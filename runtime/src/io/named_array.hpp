// An array among others in one file, as .npz and HDF5 files have them.
#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "cnc/types.hpp"
#include "model/array_path.hpp"

namespace cnc {

// An array to write.
struct NamedArray {
  std::string name;
  ElementType type;
  std::vector<Index> shape;
  const std::byte* data = nullptr;  // Whole and row-major. Null while only the destination is checked.
};

// For a path that names none of the file's arrays: returns the only one if the path has no name, and otherwise throws
// a RunError that lists them.
std::string sole_array(const ArrayPath& path, std::vector<std::string> names);

}  // namespace cnc
