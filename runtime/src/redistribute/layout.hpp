// A redistribution's arguments, and the checks on them.
#pragma once

#include <cstddef>
#include <vector>

#include "cnc/redistribute.hpp"

namespace cnc::redistribution {

struct Job {
  std::vector<Index> shape;
  Index element_size = 1;
  BlockCyclic from;
  BlockCyclic to;
};

// Throws RunError unless `layout` suits `shape` and this rank of `ranks`. `role` names it in the message.
void check_layout(const char* role, const std::vector<Index>& shape, const BlockCyclic& layout, int rank, int ranks);

// The same layout, with no block longer than its axis. That keeps the arithmetic on blocks in range.
BlockCyclic with_clipped_blocks(const std::vector<Index>& shape, BlockCyclic layout);

int rank_at(const BlockCyclic& layout, const std::vector<int>& position);

// The bytes between neighbours on each axis of this rank's array, and last the bytes of the whole array.
std::vector<Index> local_strides(const Job& job, const BlockCyclic& layout, int rank);

// The bytes of the rank that holds most, in either layout.
Index largest_share(const Job& job);

}  // namespace cnc::redistribution
