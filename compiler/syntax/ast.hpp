// One source file as written, with names unresolved.
#pragma once

#include <optional>
#include <set>
#include <string>
#include <vector>

#include "support/source_range.hpp"

namespace cncc::syntax {

// A name, a literal, a type, or what stands between quotes or braces. The range leaves those out.
struct Text {
  std::string text;
  SourceRange range;
};

struct Expression {
  enum class Kind {
    number,
    name,
    minus,       // Of one operand.
    arithmetic,  // These two have an operator between each pair of operands.
    comparison,
    min,
    max,
    all,
    any,
    negation,
  };

  Kind kind = Kind::number;
  SourceRange range;
  std::string text;  // Of a number or a name.
  std::vector<Expression> operands;
  std::vector<std::string> operators;
  SourceRange word;  // Of a name, without any parentheses.
};

struct Key {
  Expression first;
  std::optional<Expression> end;
  bool half_open = false;
  std::optional<Expression> stride;  // After `by`.
};

struct Reference {
  Text name;  // The binding's; the item's where there is no `@`.
  Text item;
  std::vector<Key> keys;
  SourceRange range;
};

struct Value {
  enum class Kind { number, name, code };

  Kind kind = Kind::number;
  Text text;  // With any sign.
};

// A reference, and the `if` that follows it.
struct Guarded {
  Reference reference;
  std::optional<Expression> condition;
};

struct Read {
  std::vector<Guarded> choices;
  std::optional<Value> fallback;
};

struct Parameter {
  Text name;
  std::optional<Text> type;
  std::optional<Value> default_value;
};

struct Constant {
  Text name;
  Expression value;
  bool is_let = false;  // Then it may depend on sizes.
};

// A `let` whose value is C++. Without a type, it is a size.
struct Derived {
  Text name;
  std::optional<Text> type;
  Text code;
};

// A `require` whose condition is C++.
struct Check {
  Text code;
  Text message;
};

struct Alias {
  Text name;
  Text type;
};

struct Item {
  struct Border {
    std::size_t index = 0;
    std::string kind;  // `wrap`, `clamp` or `mirror`.
    Key range;
  };
  struct Combiner {
    Text function;
    Value identity;
  };

  Text name;
  Text type;
  std::vector<Text> indices;
  std::string reduction;  // All that follows `reduce`. Empty for none.
  std::optional<Combiner> combiner;
  std::vector<Border> borders;
};

struct Tags {
  Text name;
  std::vector<Text> variables;
  std::vector<Expression> conditions;
};

struct Prescription {
  Text tags;
  Text step;
};

struct Step {
  Text name;
  std::vector<Text> variables;
  SourceRange head;
  std::vector<Expression> conditions;
  std::vector<Read> reads;
  std::vector<Guarded> writes;
  Text body;
};

struct Stop {
  Text size;
  SourceRange head;
  std::vector<Expression> conditions;
  std::vector<Read> reads;
  Text body;
};

struct Block {
  Reference reference;
  std::optional<Value> fallback;
};

struct Coarse {
  struct Span {
    Text first;
    Text end;
  };
  struct Update {
    Reference reference;
    std::optional<Block> from;
  };

  Text step;
  SourceRange head;
  std::vector<Span> spans;
  bool on_gpu = false;
  std::vector<Expression> conditions;
  std::vector<Block> reads;
  std::vector<Update> updates;
  Text body;
};

struct Use {
  struct Port {  // Has a value or a reference.
    Text name;
    std::optional<Expression> value;
    std::optional<Reference> reference;
  };

  Text name;
  Text path;
  std::vector<Port> ports;
  std::vector<Text> variables;
  std::vector<Expression> conditions;
};

struct Tile {
  Text step;
  std::vector<Expression> axes;
  std::vector<Expression> sizes;
  SourceRange range;
};

struct Place {
  struct Axis {
    std::string kind;  // `*`, `block` or `cyclic`.
    std::optional<Expression> run;
  };

  Text step;
  std::vector<Axis> axes;
  SourceRange range;
};

struct File {
  std::vector<Parameter> parameters;
  std::vector<Constant> constants;
  std::vector<Derived> derived;
  std::vector<Alias> aliases;
  std::vector<Expression> requirements;
  std::vector<Check> checks;
  std::vector<Text> preamble;
  std::vector<Text> links;
  std::vector<Item> items;
  std::vector<Tags> tags;
  std::vector<Prescription> prescriptions;
  std::vector<Step> steps;
  std::vector<Stop> stops;
  std::vector<Block> inputs;
  std::vector<Block> outputs;
  std::vector<Coarse> coarse_steps;
  std::vector<Use> uses;
  std::vector<Tile> tiles;
  std::vector<Place> places;

  // Every name in the statements that a syntax error spoiled. Any of them may have been declared there.
  std::set<std::string> lost_names;
};

}  // namespace cncc::syntax
