// NumPy's .npz format: a zip archive of .npy files.
#pragma once

#include <span>
#include <string>

#include "io/file.hpp"
#include "io/named_array.hpp"

namespace cnc {

// One array's .npy file, unpacked into memory. All of these throw RunError.
File unpack_npz_member(const ArrayPath& path);

// Throws unless arrays can be added to the archive, which need not exist.
void check_npz_writable(const std::string& archive);

// Fills the empty file `copy` with the archive, in which these arrays are added or replaced.
void write_npz_copy(const std::string& archive, const std::string& copy, std::span<const NamedArray> arrays);

}  // namespace cnc
