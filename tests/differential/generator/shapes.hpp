// The families of random graphs, and what they share.
#pragma once

#include <optional>

#include "differential/generator/dice.hpp"
#include "differential/generator/random_graph.hpp"
#include "ir/expressions.hpp"

namespace cncc::test {

// Any affine shape that is valid.
std::optional<RandomGraph> draw_groups(std::uint64_t seed, bool is_stencil);

// What people write: several phases on one grid, inside a loop over time.
std::optional<RandomGraph> draw_time_loop(std::uint64_t seed, bool is_solver);

// Gives such a loop a gather, a scatter, or both.
void add_irregular_accesses(RandomGraph& random, Dice& dice);

// Drops some fallbacks that are not needed, and may add a `tile` line, whose first axes are sequential up to `shared`.
// Nothing if the graph's domains are nearly empty, or its outputs would hide a fault in its first step.
std::optional<RandomGraph> finished(RandomGraph random, Dice& dice, int shared);

inline ir::Expr number(ir::Index value) { return ir::Expr::constant(value); }
inline ir::Expr shifted(const ir::Expr& expr, ir::Index by) { return ir::add(expr, number(by)); }
inline ir::Expr multiple_of(const ir::Expr& expr, ir::Index modulus) {
  return ir::equal(ir::floor_mod(expr, modulus), number(0));
}

}  // namespace cncc::test
