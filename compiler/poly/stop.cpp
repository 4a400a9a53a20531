#include "poly/stop.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <deque>

#include "ir/expressions.hpp"
#include "poly/within_budget.hpp"
#include "poly/witness.hpp"
#include "syntax/cpp_text.hpp"

namespace cncc::poly {
namespace {

// Why a step is not steady.
struct Unsteadiness {
  SourceRange range;
  std::string reason;
};

class Steadiness {
 public:
  Steadiness(const Model& model, const ir::Stop& stop)
      : model_(model), graph_(model.graph()), stop_(stop), size_(graph_.sizes[stop.size].name) {}

  template <class Work>
  auto about(int step, const Work& work) const {
    decltype(work()) result{};
    within_budget(model_.context().ctx(), step_budget, graph_.steps[step], [&] { result = work(); });
    return result;
  }

  [[nodiscard]] bool mentions_size(const ir::Expr& expr) const { return ir::mentions(expr, ir::size(stop_.size)); }

  [[nodiscard]] bool mentions_size(const ir::Code& code, int scope) const {
    const std::vector<std::string_view> tokens = syntax::unqualified_tokens(code.text);
    return std::ranges::any_of(graph_.scopes[scope].integers, [&](const ir::Scope::Integer& integer) {
      return mentions_size(integer.value) && std::ranges::count(tokens, integer.name) > 0;
    });
  }

  [[nodiscard]] std::optional<Unsteadiness> fault_of(int number) const {
    const ir::Step& step = graph_.steps[number];
    if (cpp_mentions_size(number))
      return {{step.range, fmt::format("the C++ of ({}) depends on {}", step.name, size_)}};
    const StepModel& modelled = model_.step(number);
    const auto varying = [&](const isl::map& relation, const ir::Reference& reference, std::string_view verb) {
      const isl::set instances = unsteady_part(relation, modelled.domain);
      if (instances.is_empty()) return std::optional<Unsteadiness>();
      const Witness witness = smallest(instances);
      std::span<const isl::val> tag = witness.point;
      return std::optional(Unsteadiness{
          reference.range, fmt::format("what {} {} [{}]{} is not the same for another {}", take_instance(step, tag),
                                       verb, graph_.items[reference.item].name, when(graph_, witness.sizes), size_)});
    };
    for (std::size_t read = 0; read < step.reads.size(); ++read) {
      for (std::size_t choice = 0; choice < step.reads[read].choices.size(); ++choice) {
        const ir::Reference& reference = step.reads[read].choices[choice].reference;
        if (auto fault = varying(modelled.reads[read].choices[choice], reference, "reads of")) return fault;
        if (!ir::is_ranged(reference) && !ir::has_border(reference)) continue;
        if (auto fault = varying(layout_of(reference, number), reference, "reads of")) return fault;
      }
    }
    for (std::size_t write = 0; write < step.writes.size(); ++write) {
      if (auto fault = varying(modelled.writes[write], step.writes[write].reference, "writes to")) return fault;
    }
    for (const Dependence& dependence : model_.dependences()) {
      if (dependence.consumer != number) continue;
      const ir::Reference& reference = step.reads[dependence.read].choices[0].reference;
      if (auto fault = varying(dependence.relation.reverse(), reference, "reads of")) return fault;
    }
    return std::nullopt;
  }

  [[nodiscard]] bool only_grows(int step) const {
    const isl::set& domain = model_.step(step).domain;
    return at_smaller_size(domain, ir::size(stop_.size)).is_subset(domain);
  }

  // Such a step, as one that measures the last round, has no two values to compare.
  [[nodiscard]] bool writes_new_items_each_time(int step) const {
    const ir::Expr before = ir::subtract(ir::size(stop_.size), ir::Expr::constant(1));
    return std::ranges::all_of(model_.step(step).writes, [&](const isl::map& write) {
      return at_smaller_size(write.range(), before).is_disjoint(write.range());
    });
  }

  // Whether one of the items that the test reads there has other writers for another T, as a sum over all rounds has.
  [[nodiscard]] bool writers_vary(const Dependence& dependence) const {
    const int item = graph_.steps[dependence.producer].writes[dependence.write].reference.item;
    const std::vector<ir::Choice>& choices = graph_.steps[stop_.step].reads[dependence.read].choices;
    for (std::size_t choice = 0; choice < choices.size(); ++choice) {
      if (choices[choice].reference.item != item) continue;
      const isl::set read = at_any_size(model_.step(stop_.step).reads[dependence.read].choices[choice].range());
      const isl::map writers = model_.step(dependence.producer).writes[dependence.write].reverse();
      if (!unsteady_part(writers, model_.produced(item).intersect(read)).is_empty()) return true;
    }
    return false;
  }

  // Whether the test misses an item that a greater T would have.
  [[nodiscard]] bool test_looks_ahead() const {
    const ir::Step& test = graph_.steps[stop_.step];
    const auto moves = [&](const ir::Key& key) {
      return key.border && (mentions_size(key.border->first) || mentions_size(key.border->last));
    };
    for (const ir::Read& read : test.reads) {
      for (const ir::Choice& choice : read.choices) {
        const isl::set present = model_.present(choice.reference);
        const isl::set missed =
            model_.step(stop_.step).domain.apply(model_.named(choice.reference, 1)).subtract(present);
        if (std::ranges::any_of(choice.reference.keys, moves) || !at_any_size(missed).is_disjoint(present)) return true;
      }
    }
    return false;
  }

  // For each step that the test needs: the step through which it does. The others have -1.
  [[nodiscard]] std::vector<int> paths_to_test(std::vector<int>& nearest_first) const {
    std::vector<int> consumer(graph_.steps.size(), -1);
    for (std::deque<int> open{stop_.step}; !open.empty(); open.pop_front()) {
      for (const Dependence& dependence : model_.dependences()) {
        if (dependence.consumer != open.front() || consumer[dependence.producer] >= 0) continue;
        consumer[dependence.producer] = open.front();
        open.push_back(dependence.producer);
        nearest_first.push_back(dependence.producer);
      }
    }
    return consumer;
  }

 private:
  [[nodiscard]] bool cpp_mentions_size(int number) const {
    const ir::Step& step = graph_.steps[number];
    const auto in_fallback = [&](const std::optional<ir::Value>& value, int scope) {
      return value && mentions_size(value->code, scope);
    };
    const auto in_coarse = [&](const ir::CoarseStep& coarse) {
      return coarse.step == number &&
             (mentions_size(coarse.body, coarse.scope) || std::ranges::any_of(coarse.blocks, [&](const auto& block) {
                return in_fallback(block.fallback, coarse.scope);
              }));
    };
    return mentions_size(step.body, step.scope) || std::ranges::any_of(graph_.coarse_steps, in_coarse) ||
           std::ranges::any_of(step.reads,
                               [&](const ir::Read& read) { return in_fallback(read.fallback, step.scope); });
  }

  // Instance -> (the indices that it names, the item that it gets there).
  [[nodiscard]] isl::map layout_of(const ir::Reference& reference, int step) const {
    const int variables = static_cast<int>(graph_.steps[step].variables.size());
    const isl::map named = model_.named(reference, variables).intersect_domain(model_.step(step).domain);
    const isl::map items = model_.through_borders(reference).as_map();
    return named.apply_range(call(isl_map_flat_range_product, items.domain().identity(), items));
  }

  [[nodiscard]] isl::set at_any_size(const isl::set& set) const {
    return call(isl_set_eliminate, set, isl_dim_param, stop_.size, 1);
  }

  [[nodiscard]] isl::set at_smaller_size(const isl::set& set, const ir::Expr& most) const {
    const ir::Expr other = ir::variable(static_cast<int>(set.tuple_dim()));
    return at_other_size(model_, set, stop_.size, ir::less_equal(other, most)).intersect_params(model_.context());
  }

  // The points of the domain at which the relation lacks a pair that it has for another T.
  [[nodiscard]] isl::set unsteady_part(const isl::map& relation, const isl::set& domain) const {
    const isl::map ever = call(isl_map_eliminate, relation, isl_dim_param, stop_.size, 1).intersect_domain(domain);
    return ever.is_subset(relation) ? isl::set::empty(domain.space()) : ever.subtract(relation).domain();
  }

  const Model& model_;
  const ir::Graph& graph_;
  const ir::Stop& stop_;
  const std::string& size_;
};

void prove_settled_parts(const Steadiness& steadiness, const ir::Graph& graph, const ir::Stop& stop,
                         Diagnostics& diagnostics) {
  const std::string& size = graph.sizes[stop.size].name;
  const auto refuse = [&](SourceRange range, const std::string& what) {
    diagnostics.report({Code::bad_stop,
                        range,
                        fmt::format("{} depends on {}, which is not known before the run", what, size),
                        {},
                        {{graph.steps[stop.step].range, "this chooses it"}}});
  };
  for (const ir::Array& input : graph.inputs) {
    const auto moves = [&](const ir::Key& key) {
      return steadiness.mentions_size(key.first) || steadiness.mentions_size(key.last.value_or(key.first));
    };
    if (std::ranges::any_of(input.reference.keys, moves))
      refuse(input.reference.range, fmt::format("the input '{}'", input.name));
  }
  for (const ir::Derivation& derivation : graph.derivations) {
    if (steadiness.mentions_size(derivation.code, derivation.scope) || steadiness.mentions_size(derivation.guard))
      refuse(derivation.range, derivation.kind == ir::Derivation::Kind::check ? "this 'require'" : "this 'let'");
  }
}

// A total that lasts must not hold what a step adds anew for each test.
bool shares_total_with_test(const ir::Graph& graph, const std::vector<Role>& roles, int step) {
  for (std::size_t other = 0; other < roles.size(); ++other) {
    if (roles[other] != Role::test) continue;
    for (const ir::Write& write : graph.steps[other].writes) {
      const int item = write.reference.item;
      const auto is_same = [&](const ir::Write& own) { return own.reference.item == item; };
      if (graph.items[item].reduction != ir::Reduction::none && std::ranges::any_of(graph.steps[step].writes, is_same))
        return true;
    }
  }
  return false;
}

}  // namespace

isl::set at_other_size(const Model& model, const isl::set& set, int size, const ir::Expr& relation) {
  const int variables = static_cast<int>(set.tuple_dim());
  const isl::id name = ask(isl_set_get_dim_id, set, isl_dim_param, size);
  isl::set wide = call(isl_set_move_dims, set, isl_dim_set, variables, isl_dim_param, size, 1);
  wide = call(isl_set_set_dim_id, call(isl_set_insert_dims, wide, isl_dim_param, size, 1), isl_dim_param, size, name);
  return call(isl_set_project_out, wide.intersect(model.condition(relation, variables + 1)), isl_dim_set, variables, 1);
}

void prove_stop(const Model& model, Diagnostics& diagnostics) {
  const ir::Graph& graph = model.graph();
  const ir::Stop& stop = graph.stop.value();
  const Steadiness steadiness(model, stop);
  prove_settled_parts(steadiness, graph, stop, diagnostics);

  const std::string& size = graph.sizes[stop.size].name;
  const ir::Step& test = graph.steps[stop.step];
  const std::string headline = fmt::format("what this test reads depends on {}, which it is to choose", size);
  std::vector<int> needed;
  const std::vector<int> consumer = steadiness.paths_to_test(needed);
  for (const int step : needed) {
    const auto fault = steadiness.about(step, [&] {
      std::optional<Unsteadiness> found = steadiness.fault_of(step);
      return found && steadiness.writes_new_items_each_time(step) ? std::nullopt : found;
    });
    if (!fault) continue;
    std::string path = size;
    for (int link = step; link != stop.step; link = consumer[link])
      path += fmt::format(" -> ({})", graph.steps[link].name);
    diagnostics.report({Code::bad_stop,
                        test.range,
                        headline,
                        fmt::format("it gets there by {} -> stop", path),
                        {{fault->range, fault->reason}}});
    return;
  }
  for (const Dependence& dependence : model.dependences()) {
    if (dependence.consumer != stop.step ||
        !steadiness.about(stop.step, [&] { return steadiness.writers_vary(dependence); }))
      continue;
    const ir::Step& writer = graph.steps[dependence.producer];
    const ir::Reference& written = writer.writes[dependence.write].reference;
    const std::string& item = graph.items[written.item].name;
    diagnostics.report(
        {Code::bad_stop,
         test.range,
         headline,
         fmt::format("give [{0}] an index for the round, and read [{0} : {1}]", item, size),
         {{written.range, fmt::format("{} decides which instances of ({}) write [{}]", size, writer.name, item)}}});
    return;
  }
}

StopRoles stop_roles(const Model& model) {
  const ir::Graph& graph = model.graph();
  const ir::Stop& stop = graph.stop.value();
  const Steadiness steadiness(model, stop);
  std::vector<int> needed;
  const std::vector<int> consumer = steadiness.paths_to_test(needed);
  std::vector<Role> roles(graph.steps.size(), Role::lasting);
  const auto demote = [&](int step) { roles[step] = consumer[step] >= 0 ? Role::test : Role::ending; };
  for (int step = 0; step < std::ssize(roles); ++step) {
    if (step == stop.step ||
        steadiness.about(step, [&] { return steadiness.fault_of(step) || !steadiness.only_grows(step); }))
      demote(step);
  }
  for (std::vector<Role> before; before != roles;) {
    before = roles;
    for (const Dependence& dependence : model.dependences()) {
      if (roles[dependence.producer] != Role::lasting) demote(dependence.consumer);
    }
    for (int step = 0; step < std::ssize(roles); ++step) {
      if (shares_total_with_test(graph, roles, step)) demote(step);
    }
  }
  const bool runs_ahead = std::ranges::count(roles, Role::test) == 0 &&
                          !steadiness.about(stop.step, [&] { return steadiness.test_looks_ahead(); });
  return {roles, runs_ahead};
}

}  // namespace cncc::poly
