#pragma once

#include <string>

namespace cnc {

// Call it while handling what a body threw. Throws a RunError that names `instance`.
[[noreturn]] void rethrow_from(const std::string& instance);

}  // namespace cnc
