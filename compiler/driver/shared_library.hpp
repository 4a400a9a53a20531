// A graph as a shared library with the C interface of cnc/library.h.
#pragma once

#include <string>

#include "driver/build.hpp"

namespace cncc::driver {

// Builds the library, or finds it in the cache, and prints any warnings. Its functions start with `name`.
fs::path build_shared(const BuildRequest& request, const std::string& name);

}  // namespace cncc::driver
