// The header that `cncc compile` writes: a typed function over cnc::call.
#pragma once

#include <string>

#include "model/signature.hpp"

namespace cncc::driver {

// Where the generated source defines `program`.
std::string definitions_namespace(const std::string& name);

std::string call_header(const cnc::Signature& signature, const std::string& name, const std::vector<std::string>& links,
                        bool gpu);

}  // namespace cncc::driver
