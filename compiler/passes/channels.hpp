// What passes between stages, and between them and the caller's arrays, as constraints that the runtime propagates.
#pragma once

#include <vector>

#include "passes/buffers.hpp"

namespace cncc::passes {

// Each variable is bounded given those before it.
cnc::Region nested_region(const isl::set& set);

class ChannelBuilder {
 public:
  ChannelBuilder(const poly::Model& model, const Dataflow& flow, const std::vector<CellBasis>& bases, cnc::Plan& plan)
      : model_(model), flow_(flow), bases_(bases), plan_(plan), accesses_(flow.items.size()) {}

  // Gives the plan's last stage its domain, and its buffers their regions.
  void add_stage(const PlacedStage& placed, const StageBuffers& buffers);

  // Adds the channels and the arrays, once all stages are there.
  void finish();

 private:
  // One polytope of a buffer's writes or reads.
  struct Access {
    int stage = 0;
    int buffer = 0;
    int number = 0;
    bool writes = false;
    isl::map relation;  // Point -> cell.
    std::optional<std::vector<Index>> distance;
  };

  void add_flow(const Access& write, const Access& read);
  [[nodiscard]] isl::set cells_of(const ir::Array& array, int item) const;
  [[nodiscard]] cnc::ArrayPlan array_plan(const ir::Array& array, int item, bool output) const;
  void add_fills(int output);

  const poly::Model& model_;
  const Dataflow& flow_;
  const std::vector<CellBasis>& bases_;
  cnc::Plan& plan_;
  std::vector<std::vector<Access>> accesses_;  // For each item.
};

}  // namespace cncc::passes
