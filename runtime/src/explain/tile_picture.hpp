// What `cncc graph --tiles` draws.
#pragma once

#include <string>

#include "placement/layout.hpp"

namespace cnc {

// The tile graph in DOT, coloured by rank. Throws RunError if it is too large to read.
std::string tile_picture(const Layout& layout);

}  // namespace cnc
