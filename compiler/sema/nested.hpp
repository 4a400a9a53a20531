#pragma once

#include "sema/ports.hpp"

namespace cncc::sema {

// A used graph with a `stop` has other instances for each tag of its `use`, so it cannot be inlined. It stays a program
// of its own, which is added to the user's `nested`. Returns the step that reads the input blocks, runs that program
// and writes the output blocks.
ir::Step nest_graph(Unit& unit, const UsedGraph& used, const Connections& connections);

}  // namespace cncc::sema
