// Adds up blocks of partial values in the tree that tiling/sum_order.hpp defines.
#pragma once

#include <span>

#include "storage/super_item.hpp"
#include "tiling/sum_order.hpp"

namespace cnc {

// A leaf of a tree, or the sum of a whole subtree, which stands at its first leaf.
struct Summand {
  SumPlace place;
  SuperItem block;
  bool scratch = false;  // Its cells may be overwritten.
};

struct Adder {
  Pool& pool;
  const Reducer& reducer;
  std::size_t element_size = 0;

  [[nodiscard]] SuperItem identities(const Box& cells, int unit_dimension = -1) const;

  // Makes `left` the sum of both, over the hull of their boxes.
  void add(Summand& left, const Summand& right) const;

  // Adds each tree's total to those of its cells that `into` has. Consumes the summands, which may be in any order.
  void add_trees(std::span<Summand> summands, const View& into) const;
};

}  // namespace cnc
