// The C++ that --trap-nan adds to a program. cnc/nan_trap.hpp tells how it works.
#pragma once

#include <string>
#include <vector>

#include "emit/code_writer.hpp"
#include "passes/dataflow.hpp"

namespace cncc::emit {

// Makes the C++ compiler warn, on the item's line, if its type may hold numbers that cannot be checked.
void write_trap_warning(CodeWriter& out, const ir::Item& item, const std::string& type);

// What the body gets for a read or a write: its own value, or a view that notes what the body does with it.
std::string trapped_binding(const std::string& name, const ir::Reference& reference);

// Writes `call`, a call of the step's body with such bindings, and the checks around it. `print` knows the step's tag.
void write_trapped_call(CodeWriter& out, const ir::Graph& graph, int step, const ExprPrinter& print,
                        const std::string& call);

// The C++ of `value`, with a check if the graph traps NaNs and the value is the total of these partial values.
std::string checked_total(const ir::Graph& graph, const passes::FlowItem& partials,
                          const std::vector<std::string>& indices, const std::string& value);

}  // namespace cncc::emit
