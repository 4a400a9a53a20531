// A graph as integer sets and relations.
//
// Every object has all the sizes as its parameters, in the graph's order and named by `size_name`. Tuples are flat
// and unnamed. Sets and relations lie within `context()` and may be unions.
#pragma once

#include <stdexcept>
#include <string>
#include <vector>

#include "ir/graph.hpp"
#include "poly/isl.hpp"

namespace cncc::poly {

// A size's name in isl and in generated code.
std::string size_name(const ir::Size& size);

struct ReadModel {
  std::vector<isl::map> choices;  // Instance -> item, for the produced items that the read takes from each choice.
};

struct StepModel {
  isl::set domain;
  std::vector<ReadModel> reads;
  std::vector<isl::map> writes;  // Instance -> item, where the write's condition holds.
};

// Values flow from `write` of step `producer` to `read` of step `consumer`.
struct Dependence {
  int producer = 0;
  int write = 0;
  int consumer = 0;
  int read = 0;
  isl::map relation;  // Producer's instance -> consumer's instance. Never empty.
};

// The isl operations that modelling or proving one step may take.
constexpr unsigned long step_budget = 5'000'000;

// isl ran out of its budget. `what()` names the part of the graph.
struct TooComplex : std::runtime_error {
  TooComplex(const std::string& part, SourceRange where) : std::runtime_error(part), range(where) {}
  SourceRange range;
};

class Model {
 public:
  // `isl` and `graph` must outlive the model. Throws TooComplex.
  Model(isl::ctx isl, const ir::Graph& graph, unsigned long budget = step_budget);

  [[nodiscard]] const ir::Graph& graph() const { return graph_; }
  [[nodiscard]] const isl::set& context() const { return context_; }     // Sizes: not negative, and as required.
  [[nodiscard]] const ir::Requirement* unmet() const { return unmet_; }  // The first that leaves no sizes, if any.
  [[nodiscard]] const StepModel& step(int index) const { return steps_[index]; }
  [[nodiscard]] const isl::set& produced(int item) const { return produced_[item]; }  // By steps or inputs.
  [[nodiscard]] const std::vector<Dependence>& dependences() const { return dependences_; }

  // These are over all of Z^variables and all sizes, with no context or domain applied.
  [[nodiscard]] isl::space space(int variables) const;
  [[nodiscard]] isl::pw_aff value(const ir::Expr& expr, int variables) const;
  [[nodiscard]] isl::set condition(const ir::Expr& expr, int variables) const;
  [[nodiscard]] isl::map access(const ir::Reference& reference, int variables) const;

  // `access` is these two in turn: the indices that a reference names, and the item that a read of them gets. The
  // second is undefined where an index is outside its border's range even after it was mapped.
  [[nodiscard]] isl::map named(const ir::Reference& reference, int variables) const;
  [[nodiscard]] isl::pw_multi_aff through_borders(const ir::Reference& reference) const;

  // The indices at which a read like this one finds an item.
  [[nodiscard]] isl::set present(const ir::Reference& reference) const;

  // The items that an input or an output names.
  [[nodiscard]] isl::set cells(const ir::Array& array) const;

 private:
  void add_step(const ir::Step& step);
  [[nodiscard]] ReadModel read_model(const ir::Read& read, isl::set instances, int variables) const;
  void add_dependences(int consumer);
  [[nodiscard]] isl::pw_aff mapped(const isl::pw_aff& index, const ir::Border& border, int variables) const;

  const ir::Graph& graph_;
  isl::set context_;
  const ir::Requirement* unmet_ = nullptr;
  std::vector<StepModel> steps_;
  std::vector<isl::set> produced_;
  std::vector<Dependence> dependences_;
};

}  // namespace cncc::poly
