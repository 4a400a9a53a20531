// What `cncc explain` prints.
#pragma once

#include <string>

#include "geometry/layout.hpp"

namespace cnc {

std::string explain_json(const Layout& layout);
std::string explain_text(const Layout& layout);

}  // namespace cnc
