// Partial values that one phase gathers apart from their array, because its tiles share cells.
#pragma once

#include <map>
#include <vector>

#include "storage/sum_tree.hpp"

namespace cnc {

class PrivateSums {
 public:
  explicit PrivateSums(int workers) : lanes_(workers) {}

  // Where the order does not matter, a worker has one block for the whole phase. It is empty until the caller sets it.
  SuperItem& block_of(int worker) { return lanes_[worker].block; }

  // Where it does, each tile has its own. Whole subtrees are added up at once, so few blocks live at a time.
  void add_leaf(int worker, Summand leaf, const Adder& adder);

  // Adds all of it to the array, and is then empty.
  void flush(const View& array, const Adder& adder);

 private:
  struct Subtree {
    Index tree = 0;
    int height = 0;
    Index number = 0;  // Among those of its height.

    auto operator<=>(const Subtree&) const = default;
  };

  struct alignas(cache_line) Lane {
    SuperItem block;
    std::map<Subtree, Summand> subtrees;
  };

  std::vector<Lane> lanes_;
  std::vector<Summand> gathered_;
};

}  // namespace cnc
