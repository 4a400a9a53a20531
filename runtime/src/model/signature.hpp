// What a graph takes from its caller and gives back.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "model/expression.hpp"

namespace cnc {

// Each list is in the order of the graph IR's. All expressions are over the sizes.
struct Signature {
  struct Size {
    std::string name;
    std::optional<Index> default_value;
  };

  struct Value {  // A typed parameter.
    std::string name;
    std::string type;
    std::optional<std::string> default_value;  // A C++ literal.
  };

  struct Requirement {
    Expr condition;
    std::string text;
  };

  // One index, or the inclusive range first..last.
  struct Key {
    Expr first;
    std::optional<Expr> last;
  };

  // Position p of an axis has the index first + p * stride in the item that the author named.
  struct Spacing {
    Expr first;
    Index stride = 1;
  };

  // Each ranged key is one axis.
  struct Array {
    std::string name;
    int item = 0;
    std::string item_name;
    std::string type;
    std::vector<Key> keys;
    std::vector<Spacing> spacings;  // For each axis of an array with `by`, whose keys are those of a hidden item.
    bool in_pieces = false;         // Each piece of a run gives only those of its cells that are new.
  };

  struct Stop {
    int size = 0;
    Expr condition;           // The values of that size at which it is tested.
    bool runs_ahead = false;  // A segment of the run may hold several tests.
  };

  std::string name;
  std::vector<Size> sizes;
  std::vector<Value> values;
  std::vector<Requirement> requirements;
  std::vector<Array> inputs;
  std::vector<Array> outputs;
  std::vector<std::string> derived_sizes;  // Those that the program computes. Their numbers follow the others'.
  std::optional<Stop> stop;
  std::string fingerprint;  // Of the source.

  [[nodiscard]] const std::string& size_name(std::size_t size) const {
    return size < sizes.size() ? sizes[size].name : derived_sizes[size - sizes.size()];
  }
};

std::string to_json_text(const Signature& signature);
Signature parse_signature(std::string_view json_text);

bool meets_requirements(const Signature& signature, std::span<const Index> sizes);

// The length of each axis. Where one is negative, the axis is empty.
std::vector<Expr> extents(const Signature::Array& array);

// Both throw std::overflow_error where 64 bits do not suffice.
std::vector<Index> shape(const Signature::Array& array, std::span<const Index> sizes);
Index element_count(std::span<const Index> shape);

// The bytes of the whole array.
double bytes_of(const Signature::Array& array, std::span<const Index> sizes, std::span<const ElementType> item_types);

// An extent as the graph's author would write it, with like terms collected: `2*N + 1`.
std::string describe(const Expr& extent, const Signature& signature);

}  // namespace cnc
