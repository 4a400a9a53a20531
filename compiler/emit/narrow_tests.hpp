// Lets a body over bytes compare its counters in lanes of one byte. GCC adds in such lanes, but widens to compare.
#pragma once

#include <string>
#include <string_view>

namespace cncc::emit {

// Turns `count == 3` into `cnc::narrowed(count) == 3`, for the variables that the body declares. That function returns
// its argument, so the body means what it did. See cnc/small_bytes.hpp.
std::string with_narrow_tests(std::string_view body);

}  // namespace cncc::emit
