// Loop bounds for a statement's points within one symbolic box.
#pragma once

#include <vector>

#include "passes/loop_order.hpp"

namespace cncc::passes {

using cnc::Expr;

// How a kernel's expressions number their first variables. A point's coordinates come first.
struct KernelVariables {
  int axes = 0;

  [[nodiscard]] int wave() const { return axes; }
  [[nodiscard]] int lo(int axis) const { return axes + 1 + axis; }  // The tile's box.
  [[nodiscard]] int hi(int axis) const { return 2 * axes + 1 + axis; }
  [[nodiscard]] int count() const { return 3 * axes + 1; }
};

// max(lower) to min(upper).
struct LoopBounds {
  std::vector<Expr> lower;
  std::vector<Expr> upper;
};

// Loops over a statement's points in the tile, or over a part of them.
struct Nest {
  Expr guard;                     // Over the shared loops.
  std::vector<LoopBounds> loops;  // The rest of the stage's loops.
  Expr filter = Expr::always();   // What the bounds cannot say.
  Index stride = 1;               // The innermost loop takes only the values that equal `phase` modulo this.
  Expr phase;
};

// The points at which every read takes its usual choice.
struct Interior {
  Expr guard = Expr::always();
  LoopBounds innermost;
};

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
