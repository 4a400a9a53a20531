// The two-level IR: the plan of the tile graph, and a kernel for the inside of each stage's tiles.
#pragma once

#include <algorithm>
#include <optional>
#include <vector>

#include "model/plan.hpp"
#include "passes/dataflow.hpp"
#include "passes/tiling.hpp"

namespace cncc::passes {

using cnc::Expr;

// How a kernel's expressions number their variables. A point's coordinates come first.
struct KernelVariables {
  int axes = 0;

  [[nodiscard]] int wave() const { return axes; }
  [[nodiscard]] int lo(int axis) const { return axes + 1 + axis; }  // The tile's box.
  [[nodiscard]] int hi(int axis) const { return 2 * axes + 1 + axis; }
  [[nodiscard]] int count() const { return 3 * axes + 1; }
};

// One cell of a buffer.
struct CellAccess {
  int buffer = 0;
  std::vector<Expr> cell;
  std::vector<Index> distance;  // In a streamed buffer: the point minus the cell.
};

// Whether the cell changes along that axis.
bool follows(const CellAccess& access, int axis);

struct CellRead {
  struct Choice {
    Expr condition;
    CellAccess access;
  };

  std::vector<Choice> choices;
  bool falls_back = false;   // If not, the last choice needs no test.
  std::optional<int> usual;  // The choice that the statement's whole interior takes. One past the last is the fallback.

  [[nodiscard]] const CellAccess* usual_access() const {
    return usual && *usual < std::ssize(choices) ? &choices[*usual].access : nullptr;
  }
};

struct CellWrite {
  struct Piece {
    Expr condition;
    CellAccess home;
    std::vector<CellAccess> feeds;  // Other buffers from which the tile may read the value.
    bool gathers = false;           // A reduction whose cell stays the same along the innermost loop.
  };

  std::vector<Piece> pieces;
};

// A range with few cells is one access for each, in row-major order. A plain access is a range of one.
struct KernelRead {
  std::vector<Index> extents;
  std::vector<CellRead> cells;
  std::optional<int> buffer;      // For a larger range; none if nothing ever produces a cell of it.
  Expr present = Expr::always();  // Over the item's indices.
};

struct KernelWrite {
  std::vector<Index> extents;
  std::vector<CellWrite> cells;
  std::optional<int> buffer;  // For a larger range; none if it never has a cell.
  std::vector<int> feeds;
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

struct KernelStatement {
  int action = 0;
  std::vector<Expr> tag;
  std::vector<KernelRead> reads;
  std::vector<KernelWrite> writes;
  std::vector<Nest> nests;
  std::optional<Interior> interior;  // None if there are no choices to make, or no inner loop.
  bool vectorised = false;
  bool repeatable = false;  // Running an instance twice in a row changes nothing, and its first write moves along rows.
};

// A statement that only accumulates along the wave, and so can keep a block of its values in registers.
struct RegisterBlock {
  int statement = 0;
  int accumulated_read = 0;
  Expr whole_plane;        // Its interior holds the tile's whole plane of this wave.
  bool cuts_rows = false;  // Some rows of a tile may run many planes ahead of the later ones.
  bool cuts_columns = false;
};

struct Stream {
  int buffer = 0;
  Index reach = 0;                // How many planes back it is read.
  bool loads_afterwards = false;  // A plane's outside cells are loaded after it is computed.
  bool rewrites_rows = false;     // A row is written over one that its own steps read.
};

struct Kernel {
  int shared_loops = 0;                     // Inside this many, each statement has loops of its own.
  std::vector<KernelStatement> statements;  // In the order in which they run.
  int dominant = 0;
  bool rows_descend = false;  // A statement's own loops, all but the innermost, run downwards.
  std::vector<Stream> streams;
  std::optional<RegisterBlock> register_block;

  // How many waves before its first a tile begins to load.
  [[nodiscard]] Index reach() const {
    Index most = 0;
    for (const Stream& stream : streams) most = std::max(most, stream.reach);
    return most;
  }
};

struct TiledGraph {
  Dataflow flow;
  std::vector<poly::AffineMap> layouts;  // For each item: indices -> cell.
  cnc::Plan plan;
  std::vector<Kernel> kernels;  // For each stage.
};

}  // namespace cncc::passes
