// What the C++ compiler says, cut down to what concerns a graph's author.
#pragma once

#include <string>

namespace cncc::driver {

// Leaves out warnings about generated code and library headers, and repeats from a body that was inlined twice.
std::string messages_for_author(const std::string& messages);

std::string without_colour(const std::string& messages);

}  // namespace cncc::driver
