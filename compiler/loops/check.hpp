#pragma once

#include <string_view>

#include "loops/kernel.hpp"

namespace cncc::loops {

// Throws std::logic_error, naming the pass, unless every variable and local is used only where it is defined, every
// place fits its holder, and no loop that claims to be independent stores to one place in all its iterations.
void check(const Kernel& kernel, std::string_view pass);

}  // namespace cncc::loops
