// Where the elements of a caller's array lie, among the ranks and in each rank's memory.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <span>
#include <string>
#include <vector>

#include "cnc/call.hpp"
#include "execution/execution.hpp"

namespace cnc {

// The shape of an output that gets its memory only once a `stop` has chosen its real shape.
inline constexpr std::array<Index, 1> unmade_shape{-1};

class CallerArray {
 public:
  // A whole array's description is rank 0's, with this rank's pointer. Throws RunError if the layout is impossible.
  CallerArray(ArrayDescription description, int rank, int ranks);

  [[nodiscard]] ElementType type() const { return array_.type; }
  [[nodiscard]] const std::vector<Index>& shape() const { return array_.shape; }
  [[nodiscard]] bool is_unmade() const { return std::ranges::equal(array_.shape, unmade_shape); }
  [[nodiscard]] bool is_whole_here() const { return !array_.layout && rank_ == 0; }
  [[nodiscard]] std::span<std::byte> memory() const;  // All that this rank holds.

  // For each rank, the pieces of these runs that it holds, in order.
  [[nodiscard]] std::vector<std::vector<ElementRun>> by_holder(std::span<const ElementRun> runs) const;

  // Both take one of this rank's pieces, and as many consecutive elements.
  void read(ElementRun piece, std::byte* elements) const;
  void write(ElementRun piece, const std::byte* elements) const;

 private:
  void lay_out_block_cyclic();
  [[nodiscard]] std::byte* local_cell(Index element) const;
  [[nodiscard]] bool is_contiguous() const { return strides_.empty() || strides_.back() == 1; }

  ArrayDescription array_;
  int rank_;
  int ranks_;
  Index local_count_ = 0;
  std::vector<Index> strides_;  // Of this rank's cells, in elements. Empty for a whole array.
};

}  // namespace cnc
