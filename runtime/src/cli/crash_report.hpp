#pragma once

#include <string>

namespace cnc {

// From now on a fault in a step's C++, such as an integer division by zero, ends the process with a message that
// starts with `prefix`, and status 1.
void report_crashes(const std::string& prefix);

}  // namespace cnc
