// Statements that are being scheduled together, and the dependences that their axes do not order yet.
#pragma once

#include <optional>
#include <vector>

#include "passes/dataflow.hpp"

namespace cncc::passes {

// The instances of an action, or some of them.
struct Statement {
  int action = 0;
  isl::set domain;
  std::vector<isl::pw_aff> axes;  // Of an instance.

  [[nodiscard]] int variables() const { return static_cast<int>(domain.tuple_dim()); }

  // The axes that are affine.
  [[nodiscard]] poly::AffineMap affine_axes() const;

  // Whether `axis` tells apart instances that the affine axes do not.
  [[nodiscard]] bool gains_from(const isl::pw_aff& axis) const;
};

// The most variables that any piece of the set leaves free.
int free_variables(const isl::set& set);

struct Link {
  int from = 0;
  int to = 0;
  isl::map relation;  // Never empty.
};

// One form for each statement of a group.
using Axis = std::vector<isl::pw_aff>;

struct Group {
  std::vector<Statement> statements;
  std::vector<Link> links;

  [[nodiscard]] int size() const { return static_cast<int>(statements.size()); }

  // With the links among them.
  [[nodiscard]] Group subset(const std::vector<int>& members) const;

  // Strongly connected, producers first.
  [[nodiscard]] std::vector<std::vector<int>> components() const;

  // Whether no chain of links leads from a statement to itself.
  [[nodiscard]] bool acyclic() const;

  // The statement with the most variables that no equality ties, then with the most links.
  [[nodiscard]] int dominant() const;

  // Whether the affine axes tell all instances apart.
  [[nodiscard]] bool exhausted() const;

  // Whether `axis` tells more instances apart, or orders the two ends of a link.
  [[nodiscard]] bool gains_from(const Axis& axis) const;

  // Appends `axis`, and keeps of each link the pairs that are level on it.
  void append(const Axis& axis);
};

// The values of to(y) - from(x) over the pairs x -> y of a link, for any sizes.
class Distances {
 public:
  Distances(const isl::map& relation, const isl::map& from, const isl::map& to);

  // The least weights . distance; none if there is no least.
  [[nodiscard]] std::optional<Index> minimum(const std::vector<Index>& weights) const;

  [[nodiscard]] bool bounded() const;

 private:
  std::vector<std::vector<Index>> points_;
  std::vector<isl::set> sets_;
};

// The least constants, none negative, that added to each statement's weights . position make no link run backwards.
std::optional<std::vector<Index>> forward_offsets(const Group& group, const std::vector<Distances>& distances,
                                                  const std::vector<Index>& weights);

}  // namespace cncc::passes
