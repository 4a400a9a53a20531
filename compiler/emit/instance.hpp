// One instance of a statement inside a kernel: its reads, the call of its body, and its writes.
#pragma once

#include <functional>
#include <string>

#include "emit/code_writer.hpp"
#include "passes/tiled_graph.hpp"

namespace cncc::emit {

// What the code of one kernel has in common. It calls buffer n `bn`, and the parameters `p`.
struct KernelScope {
  const ir::Graph& graph;
  const passes::TiledGraph& tiled;
  const cnc::StagePlan& stage;
  ExprPrinter print;  // Over passes::KernelVariables.

  [[nodiscard]] std::string type_of_item(int item) const;
  [[nodiscard]] std::string type_of_buffer(int buffer) const { return type_of_item(stage.buffers[buffer].item); }
  [[nodiscard]] std::string cell(const passes::CellAccess& access) const;
  [[nodiscard]] std::string reduction_of_buffer(int buffer) const;  // Empty for a plain item.
};

// The C++ type of the item's reduction operator; empty for a plain item.
std::string reduction_operator(const ir::Graph& graph, const passes::FlowItem& item);

struct InstanceForm {
  bool interior = false;

  // If set, where the partial values that `gather` go in their arrays gathered0, gathered1, ...
  std::string gather_slot;

  // If set, these replace the plain reads by number, and the one write is returned.
  std::function<std::string(int read)> operand;

  bool on_device = false;  // Nothing is thrown there: a range reports to `site.fault` itself.
};

void write_instance(CodeWriter& out, const KernelScope& scope, const passes::KernelStatement& statement,
                    const InstanceForm& form);

// Stores or combines `value` wherever that piece of a write goes.
void write_stores(CodeWriter& out, const KernelScope& scope, const passes::CellWrite::Piece& piece,
                  const std::string& value);

// In the order of their arrays.
std::vector<const passes::CellWrite::Piece*> gathering_writes(const passes::KernelStatement& statement);

}  // namespace cncc::emit
