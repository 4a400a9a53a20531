// Messages on standard error.
#pragma once

#include <string_view>

namespace cncc::driver {

bool errors_go_to_terminal();

// Only on a terminal, and not under NO_COLOR.
bool use_colour();

// Prints `cncc: error: ...`.
void print_error(std::string_view message);

}  // namespace cncc::driver
