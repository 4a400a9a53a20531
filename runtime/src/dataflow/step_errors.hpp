#pragma once

#include <span>
#include <string>

#include "cnc/types.hpp"

namespace cnc {

// Such as `(relax : 1, 0)`.
std::string instance_name(const char* step, std::span<const Index> tag);

// Call it while handling what a body threw. Throws a RunError that names `instance`.
[[noreturn]] void rethrow_from(const std::string& instance);

}  // namespace cnc
