// Finds the order in which the CPU's kernel adds up a tile's reductions, so that a GPU can follow it.
//
// It takes that kernel's final loops, and keeps for each buffer of partial values only what leads to its terms:
//
//   for i: row of j with a total: call f(i, j) into sum[i]    =>    for i: row of j: terms[i, j] into sum[i]
//
// cnc/gpu_sums.hpp runs the result.
#pragma once

#include <string>
#include <vector>

#include "cnc/gpu_program.hpp"
#include "passes/buffers.hpp"
#include "passes/tiled_graph.hpp"

namespace cncc::passes {

// What each instance of a step gives to one cell of one of its writes.
struct Term {
  int action = 0;
  int write = 0;
  int cell = 0;
  int buffer = 0;  // Of partial values, of the same item.
};

struct SumNode {
  enum class Kind { loop, test, let, term, row };

  Kind kind = Kind::term;
  loops::Range range;  // Of a loop or a row. A `let` gives the variable the first value.
  Index stride = 1;
  bool descends = false;
  cnc::Expr condition;
  int term = 0;  // What a term or a row adds,
  loops::Place into;
  std::vector<SumNode> body;
};

struct DeviceSum {
  cnc::gpu::SumKernel kernel;
  std::vector<SumNode> body;  // Over the variables of the CPU's kernel.
};

struct DeviceSums {
  std::string obstacle;  // If not empty, why the stage stays on the CPU.
  std::vector<Term> terms;
  std::vector<DeviceSum> sums;
  std::vector<cnc::Expr> point;  // From those variables.
};

// For the last stage of `tiled`.
DeviceSums plan_sums(const ir::Graph& graph, const PlacedStage& placed, const StageBuffers& buffers,
                     const TiledGraph& tiled);

}  // namespace cncc::passes
