// The part of a graph that its program's command line needs.
#pragma once

#include <string>

#include "ir/graph.hpp"
#include "model/signature.hpp"

namespace cncc::emit {

cnc::Signature signature_of(const ir::Graph& graph);

// One line of ASCII, for cnc::Program::signature.
std::string signature_json(const ir::Graph& graph);

// Of a segment, that of the whole run. Of any other graph, the same as above.
std::string callers_signature_json(const ir::Graph& graph);

}  // namespace cncc::emit
