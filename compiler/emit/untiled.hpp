#pragma once

#include <string>

#include "poly/lowered.hpp"

namespace cncc::emit {

// One C++ file, with a `main`, that runs the steps one at a time. Of the model it uses only the steps' domains.
// Throws poly::TooComplex.
std::string untiled_program(const poly::Lowered& lowered);

}  // namespace cncc::emit
