// The loop IR: what one tile of a stage runs, as a tree of loops, guards and calls of bodies.
//
// passes/lower.cpp makes the plainest tree that is right, the rewrites of loops/rewrites.hpp make it fast, and the
// printers in emit/ spell it in C++ or CUDA. Expressions are over the graph's sizes and the kernel's variables.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <utility>
#include <variant>
#include <vector>

#include "model/expression.hpp"

namespace cncc::loops {

using cnc::Expr;
using cnc::Index;

// Where one value lies.
struct Place {
  enum class Kind {
    cell,   // In a buffer, at those coordinates.
    plane,  // In a folded buffer, `back` planes behind the selected one, at that position.
    local,  // In one of the kernel's locals.
  };

  Kind kind = Kind::cell;
  int holder = 0;  // The buffer or the local.
  std::vector<Expr> indices;
  Index back = 0;
};

// One value that a step reads: the first choice whose condition holds, or else the read's fallback.
struct Load {
  struct Choice {
    Expr condition;
    Place place;
    bool eager = false;  // The place is read whether or not the condition holds.
  };

  std::vector<Choice> choices;
  bool falls_back = false;   // If not, the last choice needs no test.
  std::optional<int> usual;  // The choice that a row's whole interior takes. One past the last is the fallback.
  Index limit = 0;           // If not 0, the value is at most this while the call's `small` is set.
};

// Assigns a value, or combines it with the one there if the place holds a reduction.
struct Store {
  Expr condition;
  Place place;
  bool if_wanted = false;  // It is a copy for a reader in the same tile, whose buffer may not hold this cell.
};

// What is known of the bounds of a range whose extents are not constant.
enum class Ends { any, natural, steady };  // Nothing; the last index is -1 or more; no tag variable changes them.

// A small range is one value for each of its cells, in row-major order, and a plain access is a range of one.
// A large range has no `cells`: the body's view reaches into `buffer`.
struct Read {
  std::vector<Index> extents;  // Of its ranges, if they are constant.
  Ends ends = Ends::any;
  std::vector<Load> cells;
  std::optional<int> buffer;      // None if nothing ever produces a cell of it.
  Expr present = Expr::always();  // Over the item's indices.
};

struct Write {
  std::vector<Index> extents;
  Ends ends = Ends::any;
  std::vector<std::vector<Store>> cells;
  std::optional<int> buffer;  // None if it never has a cell.
  std::vector<int> feeds;     // Other buffers from which the tile may read the range.
};

// One instance of a step, or of the node that combines a reduction.
struct Call {
  int action = 0;
  bool counted = false;  // It is one of the user's steps.
  std::vector<Expr> tag;
  std::vector<bool> natural;  // For each variable of the tag, if the body is told that it is never negative.
  std::vector<Read> reads;
  std::vector<Write> writes;

  // Pairs of the tag's variables that index the same dimension of one item, as in `a[i, j]` and `a[i, k]`.
  std::vector<std::pair<int, int>> meetings;

  std::optional<int> small;      // A flag. See VectorRow::SmallBytes.
  std::optional<int> fresh;      // A flag. Where it is false the body does not run, and the places keep their values.
  std::optional<int> faulty;     // An index outside its range sets this variable, and throws nothing.
  std::optional<Expr> position;  // What it sets it to. The step then stores nothing.
};

struct Node;
using Nodes = std::vector<Node>;

// variable = first..last
struct Range {
  int variable = 0;
  Expr first;
  Expr last;
};

// The iterations of a row, if `guard` holds, in which every load takes its usual choice.
struct Interior {
  Expr guard;
  Expr first;
  Expr last;
};

struct Loop {
  enum class Kind {
    serial,
    descending,
    independent,  // Its iterations may run in any order, or at once.
    reducing,     // The same, except that they all combine values into some places.
  };

  Range range;
  Kind kind = Kind::serial;
  Index stride = 1;
  std::optional<Interior> interior;
  bool crosses_rows = false;  // Each iteration touches another row of memory.
  Nodes body;

  [[nodiscard]] bool has_lanes() const { return kind == Kind::independent || kind == Kind::reducing; }
};

// Loads a value that no iteration of the loop behind it changes, if that loop would.
struct Hold {
  int local = 0;
  Expr condition;
  Place from;
};

// An independent loop that runs in whole vectors. Those at its ends overlap their neighbours, and `fresh` tells which
// lanes are new. Each total is a local that gathers a reduction, and is combined into its place at the end.
struct VectorRow {
  struct Total {
    int local = 0;
    Place place;
  };

  // The loop around the row, a few iterations of which run side by side. Each has its own holds and totals.
  struct Group {
    Range rows;
    std::vector<Hold> holds;
    std::vector<Total> columns;  // These locals stand for places that all rows combine their values into.
  };

  // A second copy of the row, in which `flag` is set, runs if no byte of these stretches is over the limit.
  struct SmallBytes {
    struct Stretch {
      Place start;
      Index beyond = 0;  // It has so many more cells than the row has steps.
    };

    int flag = 0;
    Index limit = 0;
    std::vector<Stretch> stretches;
  };

  Range range;
  Index stride = 1;
  int lane = 0;  // Variables.
  int fresh = 0;
  std::optional<Place> aligned;  // The store that should fall on whole vectors.
  std::vector<Total> totals;
  std::optional<Group> group;
  std::optional<SmallBytes> small;
  std::vector<Place> ahead;  // Cells of a later row, which are fetched into the cache while this one runs.
  Nodes body;
};

// A row that runs `border` for each iteration outside its interior, and `inside` once for all the others.
struct SplitRow {
  Range range;
  Index stride = 1;
  Interior interior;
  bool independent = false;  // If not, the iterations keep their order.
  Nodes border;
  Nodes inside;
};

// Runs `attempt`, whose calls report to `faulty`, and `again` if one did.
struct Retry {
  int faulty = 0;
  std::optional<int> variable;  // If there is one, `again` is only the step at that position, and throws.
  Nodes attempt;
  Nodes again;
};

struct Let {
  int variable = 0;
  Expr value;
};

struct If {
  Expr condition;
  bool likely = false;
  Nodes body;
};

// Adds to the number of steps that the tile reports.
struct Count {
  Expr steps;
  std::vector<Range> times;  // It is multiplied by the length of each.
};

// Turns a folded buffer to a wave's plane, or moves that plane's cells into or out of the tile.
struct Move {
  enum class Kind { select, load, store };

  Kind kind = Kind::select;
  int buffer = 0;
  Expr wave;
};

// Three loops whose call updates one value for each row and column in every wave. A block of those values stays in
// registers while the waves pass.
struct Accumulate {
  struct Operand {
    int local = 0;
    Place from;
  };

  Range waves;
  Range rows;
  Range columns;
  Place values;
  int value = 0;  // The local that stands for `values` in the call.
  int slot = 0;   // Variables, by which the call finds its operands.
  int lane = 0;
  std::vector<Operand> packed;  // The same in all rows, and copied side by side first.
  std::vector<Operand> shared;  // The same in all columns.
  Call call;
  Nodes otherwise;  // If not empty, the same work for values that no register holds and for tiles too small to gain.
};

// Cuts a tile, between the waves at which its planes move, into boxes that do nothing but accumulate and other boxes.
// Within a box, the variables of `rows` and `columns` hold its bounds in place of the tile's.
struct Parts {
  struct Bounds {
    int lo = 0;
    int hi = 0;
  };

  Range waves;
  Bounds part_waves;
  Bounds rows;
  Bounds columns;
  int end = 0;  // The variable for the last wave before a move.
  bool cuts_rows = false;
  bool cuts_columns = false;
  int buffer = 0;  // That of the accumulated values.

  // What one wave of a box holds: other steps, any accumulating step, and nothing but the interior of those.
  Expr mixed;
  Expr occupied;
  Expr whole;

  Nodes accumulation;  // For all waves of a box that only accumulates.
  Nodes plane;         // For each wave of any other box.
  Nodes moves;
};

struct Node {
  std::variant<Call, Loop, VectorRow, SplitRow, Retry, Let, Hold, If, Count, Move, Accumulate, Parts> value;

  template <class T>
  [[nodiscard]] T* as() {
    return std::get_if<T>(&value);
  }
  template <class T>
  [[nodiscard]] const T* as() const {
    return std::get_if<T>(&value);
  }
};

struct Buffer {
  std::string name;
  int item = 0;  // Of the dataflow graph.
  int rank = 0;  // Of its places.
  bool folded = false;
  bool combines = false;  // It holds a reduction's partial values.
  bool scatters = false;  // As in its plan.
  bool gathers = false;
  bool in_words = false;    // Each word of a struct has planes of its own.
  int unit_dimension = -1;  // The index of its places whose stride is known, if any.
  int unit_stride = 1;      // 1 or -1.
  int planes = 0;           // If it is folded.
  bool bytes = false;       // Its values are integers of one byte.
};

struct Local {
  enum class Kind { total, held, value, packed, shared };

  std::string name;
  Kind kind = Kind::total;
  int buffer = 0;  // It has the same type, and combines as that does.
};

// What lowering found out about a step that only updates its own last value along the wave, as in a matrix product.
struct Chain {
  int nest = 0;  // Its position among the nests of the wave loop.
  int read = 0;  // The read of its last value.
  Expr whole_plane;
  Parts::Bounds rows;
  Parts::Bounds columns;
  std::vector<Range> plane;  // The tile's box, without the wave.
  bool cuts_rows = false;
  bool cuts_columns = false;
};

struct Kernel {
  // A variable that the tile's box gives.
  struct Given {
    int variable = 0;
    int axis = 0;
    bool high = false;
  };

  std::vector<std::string> variables;
  std::vector<Given> given;
  std::vector<Buffer> buffers;
  std::vector<Local> locals;
  std::optional<Chain> chain;
  bool in_place = false;      // A step may store over a value that it has read.
  Index prefetch_beyond = 0;  // If not 0, rows prefetch where the buffers take more bytes than this.
  Nodes body;

  // Each makes a name that the kernel does not have yet from any text.
  int add_variable(std::string_view name);
  int add_local(std::string_view name, Local::Kind kind, int buffer);
  [[nodiscard]] std::string unused_name(std::string_view name) const;

  [[nodiscard]] const Buffer& buffer_of(const Place& place) const {
    return buffers[place.kind == Place::Kind::local ? locals[place.holder].buffer : place.holder];
  }
};

// Combines lambdas into a visitor of nodes.
template <class... Cases>
struct Overloaded : Cases... {
  using Cases::operator()...;
};
template <class... Cases>
Overloaded(Cases...) -> Overloaded<Cases...>;

// The lists of nodes that a node holds.
std::vector<Nodes*> children(Node& node);

// Replaces each node, innermost first, by the nodes that `change` gives for it.
void rewrite(Nodes& nodes, const std::function<Nodes(Node)>& change);

void for_each_call(Nodes& nodes, const std::function<void(Call&)>& visit);

// The call that is all of a loop's body, if there is one.
Call* only_call(Nodes& nodes);

// The same for a loop whose iterations may run at once.
Call* call_in_lanes(Node& node);

// Whether the call has a view whose size is not constant.
bool has_unbounded_read(const Call& call);

// The store that is all that a call writes, if there is one and it has no condition.
Store* only_store(Call& call);

// The place of a load that needs no test, if it has one.
const Place* certain_place(const Load& load);

// Makes each load take its usual choice without a test.
void take_usual_choices(Call& call);

bool mentions(const Expr& expr, int variable);
bool mentions(const Place& place, int variable);

// Whether the place moves to the next cell in memory as the variable grows by 1.
bool runs_along_memory(const Kernel& kernel, const Place& place, int variable);

Expr substituted(Expr expr, int variable, const Expr& value);

}  // namespace cncc::loops
