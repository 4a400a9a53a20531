// The memory of a plain plan's items during a run, and the copies between it and the caller's arrays.
#pragma once

#include "phases/array_shapes.hpp"
#include "phases/crew.hpp"
#include "storage/run_context.hpp"
#include "storage/zero_pages.hpp"

namespace cnc {

class ItemArrays {
 public:
  // `zeroed` has the items that start as pages of zeros, and need no other identity. Throws OutOfMemory.
  ItemArrays(const RunContext& run, const ArrayShapes& shapes, std::vector<bool> zeroed, Pool& pool);

  // A folded dimension has the stride 0, and no bounds.
  [[nodiscard]] const View& view(int item, int slot) const { return views_[item][slot]; }

  // Gives rims their values, partial values the identity, and inputs their cells.
  void load(Crew& crew) const;

  // Completes the outputs.
  void store(Crew& crew) const;

 private:
  void add_views(const ArrayShape& array, int slot, Pool& pool);

  // Calls `visit` on all workers, for parts of a box that lies in one slice.
  void share_slice(Crew& crew, int item, const Box& box, const BoxVisitor& visit) const;

  // Calls visit(slot, cells) on all workers, for parts of the box that lie in one slot each.
  void share_out(Crew& crew, int item, const Box& box, const std::function<void(int, const Box&)>& visit) const;

  void prepare_slots(Crew& crew, int item) const;
  void load_input(Crew& crew, int input) const;

  const RunContext& run_;
  const Problem& problem_;
  const ArrayShapes& shapes_;
  std::vector<bool> zeroed_;
  std::vector<Memory> memories_;
  std::vector<ZeroPages> pages_;
  std::vector<std::vector<View>> views_;  // For each item, and each slot of its array.
};

}  // namespace cnc
