// What the FILE of --in and --out names: a file, its format, and perhaps one of the arrays in it.
#pragma once

#include <string>

namespace cnc {

// `plain` is .npy or raw bytes. `csv` and `txt` differ only in how they are written.
enum class ArrayFormat { plain, csv, txt, npz, hdf5 };

struct ArrayPath {
  std::string file;
  ArrayFormat format = ArrayFormat::plain;
  std::string set;  // The name after the colon, if any.
};

// Goes by the file's extension, and splits `run.h5:/grid/u` unless a file has that whole name.
ArrayPath parse_array_path(const std::string& text);

}  // namespace cnc
