// Numbers in messages.
#pragma once

#include <string>
#include <string_view>

#include "cnc/types.hpp"

namespace cnc {

// To two digits, which is all that an estimate has.
std::string rounded(double number);

// "1 tile", or "3 tiles".
std::string exactly(Index count, std::string_view noun);

// "1.5 GiB".
std::string byte_count(double bytes);

}  // namespace cnc
