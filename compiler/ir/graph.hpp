// The graph IR: a whole program with names resolved, constants folded and used files inlined.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "model/expression.hpp"
#include "model/signature.hpp"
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
  bool is_derived = false;  // The caller does not give it. These come last, as do such typed parameters.
};

struct TypedParameter {
  std::string name;
  Code type;
  std::optional<std::string> default_value;  // A literal, as written.
  SourceRange range;
  bool is_derived = false;
};

// What the C++ of one source file sees, besides tag variables and bindings.
struct Scope {
  struct Integer {
    std::string name;
    Expr value;  // A constant for a `const`; otherwise over the sizes, and the tag of the scope's only step.
  };
  struct Typed {
    std::string name;
    Code type;
    std::optional<int> parameter;  // One of the graph's typed parameters, or else
    std::string literal;           // the value that a `use` fixed.
  };

  struct Alias {
    std::string name;
    Code type;
  };

  std::vector<Integer> integers;
  std::vector<Typed> typed;
  std::vector<Alias> aliases;
  bool sees_host = false;  // As `cnc_host`, to run a nested graph.
};

// C++ that runs once, before the graph: a `let` or a `require`.
struct Derivation {
  enum class Kind { size, value, check };

  Kind kind = Kind::check;
  int target = 0;  // The size or the typed parameter.
  Code code;
  std::string message;  // What a failed check says.
  SourceRange range;
  int scope = 0;
  Expr guard = Expr::always();  // Over the sizes. Where it is false, the code does not run.
};

// A fallback value, or the identity of a reduction.
struct Value {
  Code code;
  bool braced = false;    // Written as `{ ... }`: an expression or an initialiser list. Otherwise a literal or a name.
  bool uses_tag = false;  // Its text mentions one of the reader's tag variables.
  bool is_list = false;   // Braced, and an initialiser list: `T{text}` and not `static_cast<T>(text)`.
};

enum class Reduction { none, sum, product, min, max, custom };

// The author's own reduction. Its C++ sees only the constants and types of its scope.
struct Combiner {
  Code function;
  Value identity;
  int scope = 0;
};

// Where a read of an index outside first..last goes instead. Both are over the sizes.
struct Border {
  enum class Kind { wrap, clamp, mirror };

  Kind kind = Kind::wrap;
  Expr first;
  Expr last;
};

struct Item {
  std::string name;
  Code type;
  int dimensions = 0;
  Reduction reduction = Reduction::none;
  SourceRange range;
  std::vector<std::string> index_names;
  std::optional<Combiner> combiner;
  std::vector<std::optional<Border>> borders;  // One for each index, or none at all.
  bool is_hidden = false;                      // The compiler made it.
};

// One index, or the inclusive range first..last.
struct Key {
  Expr first;
  std::optional<Expr> last;
  std::optional<Border> border;  // The item's own, if this key reads.
};

struct Reference {
  int item = 0;
  std::vector<Key> keys;
  SourceRange range;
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
  bool is_port = false;  // The compiler made it. Most of these copy an array into or out of a used graph.
  bool copies = false;   // Its body only assigns its one read to its one write.
};

// An input or an output. Each ranged key is one axis.
struct Array {
  std::string name;
  Reference reference;
  std::optional<Value> fallback;  // Outputs only; in scope 0.
  Expr among = Expr::always();    // Over the item's indices. The array's other elements are never touched.
  std::vector<cnc::Signature::Spacing> spacings;
  bool appends = false;  // See poly/segments.hpp.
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
  Expr guard = Expr::always();  // Over the sizes. Where it is false, the `use` has no instances.
};

struct TileDirective {
  int step = 0;
  std::vector<Expr> axes;   // Over the step's variables and the sizes. Empty without `along`.
  std::vector<Expr> sizes;  // Over the sizes. Empty without `size`.
  SourceRange range;
  int outer_axes = 0;  // The first axes are the tag of a `use`, and run in sequence.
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

// The test is a step whose one tag variable stands for the size, and equals it. It writes a verdict at its tag.
struct Stop {
  int size = 0;
  int step = 0;
  Expr condition;  // Its `where`, over the sizes.

  // Set in the graph of one segment of the run; see poly/segments.hpp.
  bool is_segment = false;
  bool runs_ahead = false;  // A segment may hold several tests.
  int own_inputs = 0;       // The caller's arrays, which come first.
  int own_outputs = 0;
};

struct Graph;

// A used graph that stops by itself. It is a program of its own, which one step runs for each tag of the `use`.
struct Nested {
  std::string cpp_namespace;
  std::shared_ptr<const Graph> graph;
};

// What the build options add to the generated code.
struct Debugging {
  bool traps_nan = false;
  bool for_debugger = false;
};

struct Graph {
  std::string name;  // The file's stem.
  std::vector<Size> sizes;
  std::vector<TypedParameter> typed_parameters;
  std::vector<Requirement> requirements;
  std::vector<Derivation> derivations;  // In the order in which they run.
  std::vector<Scope> scopes;            // The main file's comes first.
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
  std::optional<Stop> stop;
  std::vector<Nested> nested;
  std::string fingerprint;  // Of the top file only.
  Debugging debugging;
};

}  // namespace cncc::ir
