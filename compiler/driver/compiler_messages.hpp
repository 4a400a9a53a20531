// What the C++ compiler says, cut down to what concerns a graph's author.
#pragma once

#include <string>

namespace cncc::driver {

// Leaves out warnings about generated code and library headers, and repeats from a body that was inlined twice.
// If a view has the wrong number of indices, only that is reported, in one line for each call.
std::string messages_for_author(const std::string& messages);

std::string without_colour(const std::string& messages);

}  // namespace cncc::driver
