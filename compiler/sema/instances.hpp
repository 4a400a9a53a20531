// For which tags a `use` runs its graph.
#pragma once

#include "sema/unit.hpp"

namespace cncc::sema {

struct Instances {
  std::vector<std::string> variables;
  ir::Expr domain;
  ir::Expr guard;  // The conditions that are about sizes alone.
};

// Nothing after an error, or if constants alone rule out every instance.
std::optional<Instances> instances_of(Unit& unit, const syntax::Use& use);

// One `use`, with its file read.
struct UsedGraph {
  const syntax::Use& use;
  const Instances& instances;
  const ir::Graph& graph;
  int file = 0;
  std::vector<std::string> settings;  // The ports that were set before the file was read: its constants and types.
};

}  // namespace cncc::sema
