// The JSON of a program, parsed once for the whole process. A graph with a `stop` makes many short runs, and parsing
// would take longer than most of them.
#pragma once

#include "model/plan.hpp"
#include "model/signature.hpp"

namespace cnc {

const Plan& parsed_plan(std::string_view json_text);
const Signature& parsed_signature(std::string_view json_text);

}  // namespace cnc
