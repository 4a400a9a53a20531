// The tile graph of a program, for all sizes: what the compiler tells the runtime.
//
// An instance of a step is a point on the *axes* of its stage. A value is a *cell*: its item's indices after the one
// change of basis that the compiler chose for that item. Every box at run time is a box of points or of cells.
#pragma once

#include <algorithm>
#include <string>
#include <string_view>
#include <vector>

#include "model/expression.hpp"
#include "model/tuning.hpp"

namespace cnc {

// An affine form: a coefficient for each variable, one for each size, then a constant.
using AffineRow = std::vector<Index>;

// Integer points. Variables after those that its user names are existential.
struct Polytope {
  int variables = 0;
  std::vector<AffineRow> equalities;    // = 0
  std::vector<AffineRow> inequalities;  // >= 0
};

using Region = std::vector<Polytope>;

struct ItemPlan {
  std::string name;
  int type = 0;  // In Program::item_types.
  int dimensions = 0;
  std::vector<AffineRow> indices;  // The item's own indices, from a cell.
  int reducer = -1;                // In Program::reducers, if tiles make partial values of it.
  bool order_matters = false;      // Partial values give other bits when they are grouped otherwise.

  // In a plain plan.
  int array = 0;              // Items with the same number may share their memory.
  std::vector<Index> moduli;  // For each dimension: how many slices its values take in turn, or 0 if it is not folded.
  std::vector<std::vector<Expr>> pins;  // For each dimension: coordinates that have a slice to themselves besides.
  int unit_dimension = -1;              // The one whose stride is 1.
};

struct AxisPlan {
  enum class Kind { sequential, tiled, whole };  // A tile is one point of it, a run-time size, or all of it.

  std::string name;  // Over the variables of the stage's first step.
  Kind kind = Kind::tiled;
  bool carries = false;                                    // Tiles may wait for each other along it.
  bool reversed = false;                                   // It is -1 - e for the e of a `tile` line.
  bool narrow = false;                                     // It has only a few values, whatever the sizes.
  std::vector<std::pair<std::string, std::string>> forms;  // Each step, and the axis over that step's own variables.
};

// A cell's coordinate, less the point's on `axis`, lies in least..most. An axis of -1 says that no axis bounds it.
struct Reach {
  int axis = -1;
  Index least = 0;
  Index most = 0;
};

// Where a kernel finds or leaves the cells of one item that are a constant distance from each other.
struct BufferPlan {
  int item = 0;
  Region writes;  // Over (cell, point).
  Region reads;   // Over (cell, point).

  // Each point writes the cell of the same coordinates. No other buffer of this item is aligned, so a tile's box
  // holds no other tile's aligned cells and may be copied whole.
  bool aligned = false;

  // With planes, the buffer is scratch that the kernel streams through. Its cells reach `halo` below the tile.
  int planes = 0;
  std::vector<Index> halo;
  int drift = 0;  // Each plane lies this many cells further back than the last, so that a skew leaves reads aligned.

  // Cell x + shift of a plane replaces cell x of the plane that it is written over. The rows are then a ring.
  std::vector<Index> shift;

  // The kernel counts on this dimension's stride being `unit_stride`, 1 or -1.
  int unit_dimension = -1;
  int unit_stride = 1;

  // This buffer may overwrite that one, in which cell x of this one is cell x + `overwrite_shift`.
  int overwrites = -1;
  std::vector<Index> overwrite_shift;

  bool scatters = false;  // It takes a write to a large range of a reduction, of which a step may touch any part.

  // In a plain plan. The two lists have an entry for each dimension.
  std::vector<Expr> slice;  // A folded dimension's coordinate, over the sequential axes.
  std::vector<Reach> reach;
  bool exclusive = false;  // Of partial values: no other buffer of the stage writes its cells in the same phase.
  bool alone = false;      // Besides, adding them up in the item's array gives the bits of adding them up apart.
  bool gathers = false;    // It serves a large view that is the same for a whole phase, of what earlier phases made.

  [[nodiscard]] bool turns() const {
    return std::ranges::any_of(shift, [](Index part) { return part != 0; });
  }
};

struct PlacePlan {
  Distribution::Kind kind = Distribution::Kind::none;
  Expr run = Expr::constant(1);
};

// One `coarse` step. The variables of its expressions are the bounds of a tile's spans.
struct CoarsePlan {
  struct Cells {
    int item = -1;  // None.
    std::vector<Expr> first;
    std::vector<Expr> last;
    std::vector<int> ranged;  // The dimensions that its view has.
  };
  struct Block {
    Cells source;    // What it holds at the start.
    Region missing;  // The cells of `source` that take the block's `else`.
    Cells target;    // What it holds at the end, if it is written.
  };

  int declared = 0;  // Its number in the graph.
  bool on_gpu = false;
  Expr condition;
  std::vector<Block> blocks;
};

// What a stage with coarse steps needs besides.
struct CoarseStagePlan {
  std::vector<CoarsePlan> steps;
  std::vector<AffineRow> tag;     // The named step's variables, from a point. Each follows one axis.
  Region bounding_box;            // Of the stage's points.
  Region instances;               // Each step instance is a point of one piece.
  std::vector<int> size_leaders;  // For each tiled axis, the first whose size a condition equates with its own.
};

struct StagePlan {
  std::vector<std::string> steps;
  std::vector<int> path;       // Its position among its siblings: before each sequential axis, and after the last.
  std::vector<AxisPlan> axes;  // Sequential ones first, whole ones last.
  Region domain;
  std::vector<BufferPlan> buffers;

  // The kernel's loops, as axes, outermost first. With a wave, the first runs over wave . point instead.
  std::vector<int> loops;
  std::vector<Index> wave;
  bool vectorised = false;
  bool register_blocked = false;
  bool grouped = false;  // Its rows run several at a time.
  bool strided = false;  // A row visits only every second point, or fewer.
  Index accesses = 0;    // The cells that its main step reads and writes, as far as their number is known.
  bool walks = false;    // That step also has a range of unknown size.

  bool directed = false;            // It has a `tile` or a `place` line.
  std::vector<Expr> default_sizes;  // From a `tile` line: none, or one for each tiled axis.
  std::vector<PlacePlan> places;    // From a `place` line: none, or one for each axis.
  std::vector<std::string> notes;   // What the compiler declined, and why.
  CoarseStagePlan coarse;
};

// The values that one buffer of a stage hands to one buffer of a stage.
struct ChannelPlan {
  struct Flow {
    int write = 0;
    int read = 0;
    std::vector<Index> shift;  // If not empty, a point reads what the point this far behind it wrote.
  };

  int from_stage = 0;
  int from_buffer = 0;
  int to_stage = 0;
  int to_buffer = 0;
  std::vector<Flow> flows;
};

// An input or an output, in the signature's order.
struct ArrayPlan {
  struct User {
    int stage = 0;
    int buffer = 0;
    std::vector<int> accesses;  // Its reads of an input, or its writes to an output.
  };

  int item = 0;
  Region cells;
  std::vector<User> users;
};

// Output cells that no tile stores: they are copied from an input or, with none, take the output's `else`.
struct FillPlan {
  int output = 0;
  int input = -1;
  Region cells;
};

// No cell of a rim lies further from its item's cells.
constexpr int widest_rim = 64;

// Cells that no step writes, and that hold the `else` value of a read. Program::rim_values has those, in this order.
struct RimPlan {
  int item = 0;
  Region cells;
};

struct Plan {
  bool plain = false;  // Its stages may also run phase by phase, on an array for each item.
  std::vector<ItemPlan> items;
  std::vector<StagePlan> stages;
  std::vector<ChannelPlan> channels;
  std::vector<ArrayPlan> inputs;
  std::vector<ArrayPlan> outputs;
  std::vector<FillPlan> fills;
  std::vector<RimPlan> rims;
};

int count_axes(const StagePlan& stage, AxisPlan::Kind kind);

// Whether it runs no step of the user's, but only combines reductions.
bool combines_only(const StagePlan& stage);

std::string to_json_text(const Plan& plan);
Plan parse_plan(std::string_view json_text);

}  // namespace cnc
