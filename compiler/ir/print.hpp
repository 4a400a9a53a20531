// The graph IR as text, close to the source language.
#pragma once

#include <span>
#include <string>

#include "ir/graph.hpp"

namespace cncc::ir {

std::string to_string(const Graph& graph);

// `variables` names the tag variables.
std::string to_string(const Graph& graph, const Expr& expr, std::span<const std::string> variables = {});
std::string to_string(const Graph& graph, const Reference& reference, std::span<const std::string> variables = {});

// `wrap`, `clamp` or `mirror`.
std::string_view keyword(Border::Kind kind);

}  // namespace cncc::ir
