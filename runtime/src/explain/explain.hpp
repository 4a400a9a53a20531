// What `cncc explain` prints.
#pragma once

#include <string>

#include "model/signature.hpp"
#include "placement/layout.hpp"

namespace cnc {

std::string explain_json(const Layout& layout);
std::string explain_text(const Layout& layout, const Signature& signature);

}  // namespace cnc
