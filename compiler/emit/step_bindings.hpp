// How a step's reads and writes become the parameters of its function.
#pragma once

#include <string>
#include <vector>

#include "emit/code_writer.hpp"

namespace cncc::emit {

struct StepBinding {
  const std::string& name;
  const ir::Reference& reference;
  bool is_write = false;
};

// The reads, and then the writes.
std::vector<StepBinding> bindings_of(const ir::Step& step);

std::string parameter(const ir::Graph& graph, const StepBinding& binding);

// The same in a form that a debugger can print.
std::string debugger_parameter(const ir::Graph& graph, const StepBinding& binding);

// What a view takes that stands in for `view`: a name for messages, that view, and its ranges.
std::string view_arguments(const std::string& name, const std::string& view, const ir::Reference& reference,
                           const ExprPrinter& print);

}  // namespace cncc::emit
