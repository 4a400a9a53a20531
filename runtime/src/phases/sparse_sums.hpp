// Reductions that are scattered into in every round, and of which a round may touch little.
//
// Kernels mark the partial values that they touch. All others hold the identity, and so do the totals that they gave
// in earlier rounds. Combining therefore visits only what is marked now, or was when the totals' slot was last filled.
#pragma once

#include <optional>
#include <valarray>
#include <vector>

#include "phases/item_arrays.hpp"
#include "phases/phase_order.hpp"
#include "phases/stage_traits.hpp"

namespace cnc {

class SparseSums {
 public:
  SparseSums(const RunContext& run, const ArrayShapes& shapes);

  // For each item, whether its array should start as pages of zeros, which are then its identity.
  [[nodiscard]] std::vector<bool> zeroed_items() const;

  // Null unless the item is such a reduction's partial values.
  [[nodiscard]] bool* marks(int item, int slot);
  void mark_all(int item, int slot);

  [[nodiscard]] bool combines(int stage) const;

  // For a phase of such a stage, once all earlier phases have run. Returns false if its kernel must run instead.
  bool combine(const Phase& phase, const ItemArrays& arrays);

 private:
  // A slot of totals holds the identity in `cells`, except under the `stale` marks.
  struct Totals {
    std::optional<Box> cells;
    std::vector<Index> stale;
  };

  struct Sum {
    int stage = 0;  // That combines it.
    const BufferPlan* partials = nullptr;
    const BufferPlan* totals = nullptr;
    bool zeroed = false;
    std::vector<std::valarray<bool>> marks;  // For each slot of the partial values.
    std::vector<Totals> filled;              // For each slot of the totals.
  };

  [[nodiscard]] std::optional<Sum> sum_combined_by(int stage) const;
  [[nodiscard]] bool stays_zero(const Sum& sum) const;
  [[nodiscard]] Box cells_of(const BufferPlan& buffer, const Phase& phase) const;
  void move_cells(const Sum& sum, Index mark, const Box& cells, const View& from, const View& into) const;

  const RunContext& run_;
  const Problem& problem_;
  const ArrayShapes& shapes_;
  std::vector<Sum> sums_;
};

}  // namespace cnc
