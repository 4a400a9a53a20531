// Gives each item of the plain plan an array, and makes those arrays as few and as small as the order of phases allows.
//
// A phase is one stage at one value of its sequential axes. Phases run in order. Within one, nothing is ordered except
// that an instance reads before it writes. An item folds along its fixed dimensions to the few slices that conflict,
// and items with no conflict at all share an array, so that a step updates a value in place.
#pragma once

#include <vector>

#include "passes/rims.hpp"

namespace cncc::passes {

class ItemArrays {
 public:
  // The stages must be placed without rims.
  ItemArrays(const poly::Model& model, const Dataflow& flow, const std::vector<PlacedStage>& stages,
             const std::vector<CellBasis>& bases);

  // Sets the item's moduli and pins.
  void fold(int item, const std::vector<bool>& fixed, cnc::ItemPlan& plan) const;

  // Sets each item's `array`. Their moduli and unit dimensions must be set.
  void share(const std::vector<Rim>& rims, std::vector<cnc::ItemPlan>& items) const;

 private:
  // Some instances touch some cells. An input writes before all phases, and an output reads after them.
  struct Use {
    int stage = -1;
    int statement = 0;
    int root = 0;  // Its place among the stages and loops of the top level.
    bool writes = false;
    isl::map cells;
    isl::map time;
  };

  using Pins = std::vector<std::vector<cnc::Expr>>;

  // For each dimension, how many of its values the array holds at a time, or 0 for all of them.
  [[nodiscard]] std::vector<Index> moduli(int item, const std::vector<bool>& fixed, const Pins& pins) const;

  void add_pin(int item, int dimension, const cnc::Expr& value);
  void add_array_use(const ir::Array& array, int item, bool writes);

  // The pairs of a cell of `use` and a cell that `write` may write before that use is over.
  [[nodiscard]] isl::map overtaken(const Use& use, const Use& write, bool reads_first) const;

  [[nodiscard]] bool conflict(const cnc::ItemPlan& a, int first, const cnc::ItemPlan& b, int second) const;
  [[nodiscard]] bool rims_clash(const std::vector<Rim>& rims, const std::vector<cnc::ItemPlan>& items, int first,
                                int second) const;
  [[nodiscard]] bool can_sum_in_place(const std::vector<cnc::ItemPlan>& items, const std::vector<int>& sharers,
                                      int total, int partial) const;
  [[nodiscard]] bool written(int item) const;

  const poly::Model& model_;
  const Dataflow& flow_;
  const std::vector<CellBasis>& bases_;
  int time_length_ = 1;
  std::vector<std::vector<Use>> uses_;  // For each item, as are the next.
  std::vector<bool> scattered_;
  std::vector<Pins> pins_;  // Slices that every round reads, or that an output takes.
};

}  // namespace cncc::passes
