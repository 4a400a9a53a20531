#pragma once

#include <string>

#include "ir/graph.hpp"

namespace cncc::emit {

// Follows the definitions of `namespace_name`, in place of a `main`: the functions of cnc/library.h, as `NAME_run`.
std::string library_functions(const ir::Graph& graph, const std::string& namespace_name, const std::string& name,
                              bool for_gpu);

}  // namespace cncc::emit
