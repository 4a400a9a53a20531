// The questions about single steps that a `stop` raises.
//
// A step is *steady* if each of its instances does the same at every value of the size T at which it exists: its C++
// does not mention T, and it reads and writes the same items, from the same producers.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "poly/within_budget.hpp"

namespace cncc::poly {

// The points that the set has at some other value of the size. `relation` says which: its last variable, after the
// set's own, is that value.
isl::set at_other_size(const Model& model, const isl::set& set, int size, const ir::Expr& relation);

struct Unsteadiness {
  SourceRange range;
  std::string reason;
};

class Steadiness {
 public:
  // The model's graph has a `stop`.
  explicit Steadiness(const Model& model);

  // Asks about a step within its budget. Throws TooComplex.
  template <class Work>
  auto about(int step, const Work& work) const {
    decltype(work()) result{};
    within_budget(model_.context().ctx(), step_budget, graph_.steps[step], [&] { result = work(); });
    return result;
  }

  // The steps that the test needs, nearest first, and the step through which it needs each. The others have -1.
  [[nodiscard]] const std::vector<int>& needed() const { return needed_; }
  [[nodiscard]] int towards_test(int step) const { return towards_test_[step]; }
  [[nodiscard]] bool feeds_test(int step, int write) const;

  [[nodiscard]] bool mentions_size(const ir::Expr& expr) const;
  [[nodiscard]] bool mentions_size(const ir::Code& code, int scope) const;

  // Why the step is not steady, in its C++ and its reads or in one of its writes.
  [[nodiscard]] std::optional<Unsteadiness> fault_before_writes(int number) const;
  [[nodiscard]] std::optional<Unsteadiness> fault_of_write(int step, int write) const;

  // The instances that some greater T does not have.
  [[nodiscard]] isl::set passing_instances(int step) const;

  // Such a write, as of a step that measures the last round, has no two values to compare.
  [[nodiscard]] bool makes_new_items_each_time(int step, int write) const;

  // Whether one of the items that the test reads there has other writers for another T, as a sum over all rounds has.
  [[nodiscard]] bool writers_vary(const Dependence& dependence) const;

  // Whether the test misses an item that a greater T would have.
  [[nodiscard]] bool test_looks_ahead() const;

 private:
  [[nodiscard]] bool cpp_mentions_size(int number) const;
  [[nodiscard]] std::optional<Unsteadiness> fault_of(int step, const isl::map& relation, const ir::Reference& reference,
                                                     std::string_view verb) const;
  [[nodiscard]] isl::map layout_of(const ir::Reference& reference, int step) const;
  [[nodiscard]] isl::set at_any_size(const isl::set& set) const;
  [[nodiscard]] isl::set unsteady_part(const isl::map& relation, const isl::set& domain) const;

  const Model& model_;
  const ir::Graph& graph_;
  const ir::Stop& stop_;
  const std::string& size_;
  std::vector<int> needed_;
  std::vector<int> towards_test_;
};

}  // namespace cncc::poly
