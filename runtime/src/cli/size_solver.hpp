// Solves quasi-affine conditions for the sizes, by bisection with interval bounds. Programs do not link isl.
#pragma once

#include <optional>
#include <vector>

#include "model/expression.hpp"

namespace cnc {

// For each size, its value if that is known.
using PartialSizes = std::vector<std::optional<Index>>;

// The sizes that an expression mentions, each once.
std::vector<int> sizes_in(const Expr& expr);

// Adds to `known` each size to which the conditions allow only one value. Returns nothing if they cannot all hold.
// The search is bounded: a size that it cannot settle stays unknown.
std::optional<PartialSizes> solve_sizes(const std::vector<Expr>& conditions, const PartialSizes& known);

}  // namespace cnc
