// The graph IR: a whole program with names resolved, constants folded and used files inlined.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "model/expression.hpp"
#include "model/tuning.hpp"
#include "support/source_range.hpp"

namespace cncc::ir {

using cnc::Expr;
using cnc::Index;

// C++ from the source, without its outer braces, and where its first character stands.
struct Code {
  std::string text;
  std::string path;
  int line = 1;
  int column = 1;
};

struct Size {
  std::string name;
  std::optional<Index> default_value;
  SourceRange range;
};

struct TypedParameter {
  std::string name;
  Code type;
  std::optional<std::string> default_value;  // A literal, as written.
  SourceRange range;
};

// What the C++ of one source file sees, besides tag variables and bindings.
struct Scope {
  struct Integer {
    std::string name;
    Expr value;  // A constant for a `const`; otherwise over the graph's sizes.
  };
  struct Typed {
    std::string name;
    Code type;
    std::optional<int> parameter;  // One of the graph's typed parameters, or else
    std::string literal;           // the value that a `use` fixed.
  };

  std::vector<Integer> integers;
  std::vector<Typed> typed;
};

enum class Reduction { none, sum, product, min, max };

struct Item {
  std::string name;
  Code type;
  int dimensions = 0;
  Reduction reduction = Reduction::none;
  SourceRange range;
  std::vector<std::string> index_names;
};

// One index, or the inclusive range first..last.
struct Key {
  Expr first;
  std::optional<Expr> last;
};

struct Reference {
  int item = 0;
  std::vector<Key> keys;
  SourceRange range;
};

// A fallback value.
struct Value {
  Code code;
  bool braced = false;    // Written as `{ ... }`: an expression or an initialiser list. Otherwise a literal or a name.
  bool uses_tag = false;  // Its text mentions one of the reader's tag variables.
  bool is_list = false;   // Braced, and an initialiser list: `T{text}` and not `static_cast<T>(text)`.
};

// With no condition, a choice is taken where its item is produced.
struct Choice {
  Reference reference;
  std::optional<Expr> condition;
};

// Takes the first choice that applies, and the fallback if none does. A ranged read has one choice.
struct Read {
  std::string name;
  std::vector<Choice> choices;
  std::optional<Value> fallback;
};

struct Write {
  std::string name;
  Reference reference;
  Expr condition = Expr::always();
};

struct Step {
  std::string name;
  std::vector<std::string> variables;
  Expr domain = Expr::always();  // Its tag collection's conditions and its own.
  std::vector<Read> reads;
  std::vector<Write> writes;
  Code body;
  int scope = 0;
  SourceRange range;     // Of its head.
  bool is_port = false;  // Copies an array into or out of a used graph.
};

// An input or an output. Each ranged key is one axis.
struct Array {
  std::string name;
  Reference reference;
  std::optional<Value> fallback;  // Outputs only; in scope 0.
};

struct Requirement {
  Expr condition;
  std::string text;
  SourceRange range;
};

// What must hold, for all sizes, for a port of a `use` to fit.
struct PortFit {
  Expr expected;  // The length of one axis in the used graph,
  Expr given;     // and in the block connected to it.
  std::string port;
  int axis = 0;
  SourceRange range;
};

struct TileDirective {
  int step = 0;
  std::vector<Expr> axes;   // Over the step's variables and the sizes. Empty without `along`.
  std::vector<Expr> sizes;  // Over the sizes. Empty without `size`.
  SourceRange range;
};

struct PlaceDirective {
  struct Axis {
    cnc::Distribution::Kind kind = cnc::Distribution::Kind::none;
    Expr run = Expr::constant(1);  // Over the sizes.
  };

  int step = 0;
  std::vector<Axis> axes;
  SourceRange range;
};

// Another implementation of whole tiles. The variables of its expressions are its bounds.
struct CoarseStep {
  struct Block {
    std::string name;
    std::optional<Reference> source;  // What it holds at the start: a read's own items, or those after `from`.
    std::optional<Value> fallback;    // For the items of `source` that nothing produces.
    std::optional<Reference> target;  // None for a read.

    [[nodiscard]] const Reference& own() const { return target ? *target : source.value(); }
  };

  int step = 0;
  std::vector<std::string> bounds;  // For each tag variable of the step: its first value, and the one past its last.
  bool on_gpu = false;
  Expr condition = Expr::always();
  std::vector<Block> blocks;
  Code body;
  int scope = 0;
  SourceRange range;  // Of its head.
};

struct Graph {
  std::string name;  // The file's stem.
  std::vector<Size> sizes;
  std::vector<TypedParameter> typed_parameters;
  std::vector<Requirement> requirements;
  std::vector<Scope> scopes;  // The main file's comes first.
  std::vector<Code> preamble;
  std::vector<std::string> links;
  std::vector<Item> items;
  std::vector<Step> steps;
  std::vector<Array> inputs;
  std::vector<Array> outputs;
  std::vector<TileDirective> tiles;
  std::vector<PlaceDirective> places;
  std::vector<CoarseStep> coarse_steps;
  std::vector<PortFit> port_fits;
};

}  // namespace cncc::ir
