// Finds a statement's interior: the points at which each read takes one known choice, and so needs no test.
#pragma once

#include <optional>
#include <vector>

#include "passes/nests.hpp"

namespace cncc::passes {

// The interior is a convex set, less some thin sets of rows. It shrinks with each read, but stays as thick as it was.
class InteriorSearch {
 public:
  InteriorSearch(const NestBuilder& nests, const isl::set& points);

  // Takes the points at which a read makes each of its choices. Returns the one that the whole interior now takes.
  std::optional<int> settle(const std::vector<isl::set>& choices);

  // None if it is all of the statement.
  [[nodiscard]] std::optional<Interior> interior() const;

  // The same as a set, unless rows were left out.
  [[nodiscard]] std::optional<isl::basic_set> convex_interior() const;

 private:
  bool narrow_to(const isl::basic_set& piece);
  bool skip_rows_outside(const isl::set& choice);

  const NestBuilder& nests_;
  isl::set points_;
  isl::basic_set hull_;
  isl::basic_set core_;
  std::vector<isl::basic_set> skipped_;  // The rows that meet these are not in the interior.
  bool narrowed_ = false;
};

}  // namespace cncc::passes
