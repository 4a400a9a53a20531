// Every place at which a stage touches an item, over the stage's axes and the item's cells.
#pragma once

#include <optional>
#include <vector>

#include "loops/kernel.hpp"
#include "passes/bases.hpp"

namespace cncc::passes {

// A range of a fixed size up to this is taken cell by cell.
constexpr Index most_cells_apart = 32;

// One affine piece of a read or a write, or a whole range that is too large to take cell by cell.
struct Site {
  int statement = 0;
  int item = 0;
  bool writes = false;
  isl::set where;                                      // The points that make this access.
  std::optional<isl::multi_aff> cell;                  // None for a range.
  isl::map relation;                                   // Point -> cell.
  std::vector<std::optional<isl::aff>> fixed_indices;  // Those of the item's indices that are one form of the point.

  // Of a range.
  int ranged_dimension = -1;             // Its last ranged index.
  bool steady = false;                   // No tag variable changes its bounds.
  Index window_cells = 0;                // Its size, if that is constant.
  std::optional<isl::multi_aff> corner;  // Its first cell, if it has that size and the cell is one form.
};

// A read or a write of a step. For each of its cells, the sites that may serve it; or else one site for all.
struct SiteGroup {
  std::vector<Index> extents;
  loops::Ends ends = loops::Ends::any;
  std::vector<std::vector<int>> cells;
  std::optional<int> range;
  cnc::Expr present = cnc::Expr::always();  // Of a range with a fallback: which indices are produced.
  bool falls_back = false;
};

struct PlacedStatement {
  int action = 0;
  isl::set points;
  isl::multi_aff tag;  // Of a point.
  std::vector<SiteGroup> reads;
  std::vector<SiteGroup> writes;
};

struct PlacedStage {
  const Stage* stage = nullptr;
  isl::space space;
  std::vector<PlacedStatement> statements;
  std::vector<Site> sites;

  [[nodiscard]] int axes() const { return static_cast<int>(stage->axes.size()); }
  [[nodiscard]] int count(cnc::AxisPlan::Kind kind) const;
};

// Cells of an item that hold one read's fallback. See passes/rims.hpp.
struct Rim {
  int item = 0;
  int step = 0;
  int read = 0;
  isl::set cells;    // With the item's fixed dimensions free.
  isl::set present;  // All that the read now finds in memory.
};

PlacedStage place_stage(const poly::Model& model, const Dataflow& flow, const Stage& stage,
                        const std::vector<CellBasis>& bases, const std::vector<Rim>& rims = {});

// Whether the reference has a range that is too large to take cell by cell.
bool is_wide(const poly::Model& model, const ir::Reference& reference, int variables);

// Instance -> point, for any tag.
isl::map point_map(const Statement& statement);

// Whether the set spans no more than a few values of that dimension, whatever the sizes.
bool is_narrow(const isl::set& set, int dimension);

// The same points in as few pieces as is cheap to find.
isl::set simplified(const isl::set& set);

}  // namespace cncc::passes
