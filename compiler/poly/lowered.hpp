// A proved graph as it is built: without needless copies at its ports, with copies across the seams of its wrapped
// borders, and cut into segments if it has a `stop`.
#pragma once

#include <deque>
#include <list>
#include <optional>

#include "poly/model.hpp"

namespace cncc::poly {

class Lowered {
 public:
  // The reference of `cncc verify` keeps its ports and borders as they are, and has no state between its segments.
  enum class Purpose { tiled, reference };

  // The model must outlive this. Throws TooComplex.
  Lowered(const Model& proved, Purpose purpose);
  Lowered(const Lowered&) = delete;
  Lowered& operator=(const Lowered&) = delete;

  [[nodiscard]] const Model& proved() const { return *proved_; }
  [[nodiscard]] const Model& model() const { return models_.empty() ? *proved_ : models_.back(); }
  [[nodiscard]] const std::list<Lowered>& nested() const { return nested_; }  // One for each of the graph's.

 private:
  void go_on_with(std::optional<ir::Graph> changed);

  const Model* proved_;
  std::deque<ir::Graph> graphs_;
  std::deque<Model> models_;
  std::deque<Model> nested_models_;
  std::list<Lowered> nested_;
};

}  // namespace cncc::poly
