// The graph with every item written once: the steps of a reduction write partial values, which a node combines.
#pragma once

#include <string>
#include <vector>

#include "poly/affine.hpp"
#include "poly/model.hpp"

namespace cncc::passes {

using cnc::Index;

struct FlowItem {
  std::string name;
  int declared = 0;  // The graph's item. The graph's own items keep their numbers.
  int dimensions = 0;
  ir::Reduction reduction = ir::Reduction::none;  // Only for partial values.
};

// A step, or the node that combines a reduction.
struct Action {
  struct Access {
    int item = 0;
    poly::AffineMap indices;
  };

  std::string name;
  int step = -1;      // The graph's step, or
  int partials = -1;  // the item whose values it combines.
  std::vector<std::string> variables;
  isl::set domain;
  SourceRange range;

  // Those that are affine, as hints of where the action lies relative to others.
  std::vector<Access> reads;
  std::vector<Access> writes;
};

struct ActionDependence {
  int producer = 0;
  int consumer = 0;
  isl::map relation;
};

struct Dataflow {
  // A second copy of an item, whose rows run along another dimension. See passes/transposes.hpp.
  struct Transpose {
    int item = 0;
    int original = 0;
    int dimension = 0;
    std::vector<std::pair<int, int>> readers;  // Steps, and their reads.
  };

  std::vector<FlowItem> items;
  std::vector<int> written_item;  // For each of the graph's items, the one that its writers and inputs give.
  std::vector<Action> actions;    // The graph's steps keep their numbers.
  std::vector<ActionDependence> dependences;
  std::vector<Transpose> transposes;

  // Where a step's read finds the cells of its first choice.
  [[nodiscard]] int item_read(const ir::Graph& graph, int step, int read) const;
};

Dataflow make_dataflow(const poly::Model& model);

}  // namespace cncc::passes
