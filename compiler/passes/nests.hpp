// Loop bounds for a statement's points within one symbolic box.
#pragma once

#include <vector>

#include "passes/loop_order.hpp"
#include "passes/tiled_graph.hpp"

namespace cncc::passes {

class NestBuilder {
 public:
  NestBuilder(const PlacedStage& placed, const LoopOrder& order, const isl::set& sizes);

  // One nest for each convex piece. Points that wait for each other need one nest for all.
  [[nodiscard]] std::vector<Nest> nests(const isl::set& points, bool ordered) const;

  [[nodiscard]] Interior interior(const isl::basic_set& points) const;

  // The rows that meet the points, or more, as a set over loops.
  [[nodiscard]] isl::basic_set rows_through(const isl::basic_set& points) const;

  // Whether the current row is one of those, given that it meets `known`.
  [[nodiscard]] Expr row_meets(const isl::basic_set& points, const isl::basic_set& known) const;

  // Whether `points` hold all of the tile's box that is on the current wave, which must be one axis.
  [[nodiscard]] Expr holds_plane(const isl::basic_set& points) const;

 private:
  [[nodiscard]] Nest nest(const isl::basic_set& hull) const;
  void add_stride(const isl::set& points, const isl::basic_set& hull, Nest& nest) const;
  [[nodiscard]] Expr renumbered(Expr over_loops) const;
  [[nodiscard]] isl::basic_set over_loops(const isl::basic_set& points) const;
  [[nodiscard]] std::vector<poly::AffineRow> rows(const isl::basic_set& over_loops) const;
  [[nodiscard]] LoopBounds bounds(const std::vector<poly::AffineRow>& rows, int loop) const;
  [[nodiscard]] Expr all_hold(const std::vector<poly::AffineRow>& rows) const;

  KernelVariables variables_;
  const LoopOrder& order_;
  isl::set sizes_;

  // Sets "over loops" have the dimensions lo, hi, the sequential axes and the loops.
  std::vector<int> variable_of_;  // For each of those.
  int first_loop_ = 0;
  isl::multi_aff to_point_;
  isl::basic_set in_box_;
  isl::basic_set box_not_empty_;
};

}  // namespace cncc::passes
