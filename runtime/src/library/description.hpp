// The JSON by which a library tells its caller what to pass.
#pragma once

#include <string>
#include <vector>

#include "cnc/program.hpp"
#include "model/signature.hpp"

namespace cnc {

// The parameters and the arrays, with their types as NumPy names them.
std::string graph_description(const Program& program, const Signature& signature);

// The sizes by name, and the shape of each output.
std::string shapes_description(const Signature& signature, const std::vector<Index>& sizes);

}  // namespace cnc
