// The Make rules in which the C++ compiler and the linker list the files that they read.
#pragma once

#include <vector>

#include "driver/files.hpp"

namespace cncc::driver {

struct Dependencies {
  std::vector<fs::path> files;  // Absolute.
  bool is_complete = true;      // False if a name led to no file, as when Make's escapes cannot express it.
};

Dependencies listed_dependencies(const fs::path& dependency_file);

}  // namespace cncc::driver
