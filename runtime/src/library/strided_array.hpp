// An array of the C interface, of any type and strides, as the dense array that a call takes.
#pragma once

#include <optional>
#include <vector>

#include "cnc/call.hpp"
#include "cnc/library.h"
#include "io/array.hpp"
#include "io/conversion.hpp"

namespace cnc {

class StridedArray {
 public:
  // Reads no element. Throws RunError unless the array can stand for one of `wanted` elements with this many axes.
  StridedArray(const cnc_array& given, ElementType wanted, std::size_t alignment, std::size_t axes);

  [[nodiscard]] const std::vector<Index>& whole_shape() const { return description_.shape; }

  // Both give the caller's own memory if that will do, and otherwise a copy that lasts as long as this object.
  // They throw RunError.
  ArrayDescription as_input(int rank, int ranks);
  ArrayDescription as_output(int rank, int ranks);

  // After a run, moves the corner of an output that was filled from its copy to the caller's memory.
  void write_back(std::vector<Index> filled, int rank) const;

 private:
  void find_dense_memory(int rank, int ranks);
  [[nodiscard]] bool is_dense() const;

  template <class Visit>
  void for_each_row(const std::vector<Index>& corner, Visit visit) const;

  ArrayDescription description_;
  std::byte* data_;
  std::size_t alignment_;
  Conversion conversion_;
  // A call takes a rank's cells with the first axis contiguous, so a distributed array has its axes reversed in these.
  std::vector<Index> shape_;
  std::vector<Index> strides_;
  std::optional<HostArray> copy_;
};

}  // namespace cnc
