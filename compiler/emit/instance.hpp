// Prints a call of the loop IR: its loads, the call of its body, and its stores.
#pragma once

#include <string>

#include "emit/code_writer.hpp"
#include "passes/tiled_graph.hpp"

namespace cncc::emit {

// What the code of one kernel has in common. It calls the parameters `p`.
struct KernelScope {
  const ir::Graph& graph;
  const passes::TiledGraph& tiled;
  const loops::Kernel& kernel;
  ExprPrinter print;
  bool on_device = false;  // Nothing is thrown there: a range reports to `site.fault` itself.

  [[nodiscard]] std::string type_of_item(int item) const;
  [[nodiscard]] std::string type_of_buffer(int buffer) const { return type_of_item(kernel.buffers[buffer].item); }
  [[nodiscard]] std::string reduction_of(const loops::Buffer& buffer) const;  // Empty for a plain item.
  [[nodiscard]] std::string place(const loops::Place& place) const;
};

// The C++ type of the item's reduction operator; empty for a plain item.
std::string reduction_operator(const ir::Graph& graph, const passes::FlowItem& item);

// The variable that holds what a step scatters into that buffer.
std::string scatter_name(const std::string& buffer);

void write_instance(CodeWriter& out, const KernelScope& scope, const loops::Call& call);

}  // namespace cncc::emit
