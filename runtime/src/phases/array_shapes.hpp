// Where the items of a plain plan lie, at one set of sizes. Nothing is allocated here.
//
// An array holds one item, or several in turn. It has a slot for each slice that its folded dimensions keep at a time,
// and a slot is a box over the other dimensions, which are called kept.
#pragma once

#include <vector>

#include "storage/arrays.hpp"

namespace cnc {

struct ArrayShape {
  std::vector<int> items;
  Box box;  // Over the kept dimensions. It covers the rims too.
  Point stride{};
  Index lead_in = 0;  // Cells before the first, so that the rows of values begin on a cache line.
  double slot_bytes = 0;
  int first_slot = 0;
  int slots = 0;  // None if it holds no value.
  bool written = false;
  int input = -1;            // If not negative, the array is this input of the caller's.
  std::vector<int> outputs;  // For each slot, likewise.

  [[nodiscard]] double allocated_bytes() const;
};

class ArrayShapes {
 public:
  ArrayShapes(const Problem& problem, const ArrayLayouts& callers);

  [[nodiscard]] const std::vector<ArrayShape>& all() const { return arrays_; }
  [[nodiscard]] const ArrayShape& of(int item) const { return arrays_[problem_.plan.items[item].array]; }
  [[nodiscard]] int slots() const { return slots_; }
  [[nodiscard]] double allocated_bytes() const;

  [[nodiscard]] bool is_folded(const ArrayShape& array) const;

  // The item's kept dimensions, in order.
  [[nodiscard]] const std::vector<int>& kept(int item) const { return kept_[item]; }

  // Among its array's slots. Only the folded coordinates count.
  [[nodiscard]] int slot_of(int item, const Point& cell) const;

  // The array's box as cells of the item, with 0 for each folded coordinate.
  [[nodiscard]] Box cells_of_slot(int item) const;

  // The boxes that hold the cells that steps give to an output.
  [[nodiscard]] const std::vector<const Relation*>& sources_of(int output) const { return output_sources_[output]; }

 private:
  [[nodiscard]] Box kept_part(int item, const Box& cells) const;
  void measure(ArrayShape& array) const;
  void lay_out(ArrayShape& array, const Box& values) const;
  void borrow_input(ArrayShape& array, const ArrayLayouts& callers) const;
  void borrow_output(int output, const CellLayout& layout);

  const Problem& problem_;
  std::vector<std::vector<int>> kept_;
  std::vector<std::vector<std::vector<Index>>> pins_;  // For each item, and each dimension.
  std::vector<ArrayShape> arrays_;
  std::vector<std::vector<const Relation*>> output_sources_;
  int slots_ = 0;
};

}  // namespace cnc
