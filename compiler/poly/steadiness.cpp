#include "poly/steadiness.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "ir/expressions.hpp"
#include "poly/witness.hpp"
#include "syntax/cpp_text.hpp"

namespace cncc::poly {

isl::set at_other_size(const Model& model, const isl::set& set, int size, const ir::Expr& relation) {
  const int variables = static_cast<int>(set.tuple_dim());
  const isl::id name = ask(isl_set_get_dim_id, set, isl_dim_param, size);
  isl::set wide = call(isl_set_move_dims, set, isl_dim_set, variables, isl_dim_param, size, 1);
  wide = call(isl_set_set_dim_id, call(isl_set_insert_dims, wide, isl_dim_param, size, 1), isl_dim_param, size, name);
  return call(isl_set_project_out, wide.intersect(model.condition(relation, variables + 1)), isl_dim_set, variables, 1);
}

Steadiness::Steadiness(const Model& model)
    : model_(model),
      graph_(model.graph()),
      stop_(graph_.stop.value()),
      size_(graph_.sizes[stop_.size].name),
      towards_test_(graph_.steps.size(), -1) {
  const auto add_producers = [&](int consumer) {
    for (const Dependence& dependence : model_.dependences()) {
      if (dependence.consumer != consumer || towards_test_[dependence.producer] >= 0) continue;
      towards_test_[dependence.producer] = consumer;
      needed_.push_back(dependence.producer);
    }
  };
  add_producers(stop_.step);
  for (std::size_t next = 0; next < needed_.size();) add_producers(needed_[next++]);
}

bool Steadiness::feeds_test(int step, int write) const {
  return std::ranges::any_of(model_.dependences(), [&](const Dependence& each) {
    return each.producer == step && each.write == write &&
           (each.consumer == stop_.step || towards_test_[each.consumer] >= 0);
  });
}

bool Steadiness::mentions_size(const ir::Expr& expr) const { return ir::mentions(expr, ir::size(stop_.size)); }

bool Steadiness::mentions_size(const ir::Code& code, int scope) const {
  const std::vector<std::string_view> tokens = syntax::unqualified_tokens(code.text);
  return std::ranges::any_of(graph_.scopes[scope].integers, [&](const ir::Scope::Integer& integer) {
    return mentions_size(integer.value) && std::ranges::count(tokens, integer.name) > 0;
  });
}

bool Steadiness::cpp_mentions_size(int number) const {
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
         std::ranges::any_of(step.reads, [&](const ir::Read& read) { return in_fallback(read.fallback, step.scope); });
}

isl::set Steadiness::at_any_size(const isl::set& set) const {
  return call(isl_set_eliminate, set, isl_dim_param, stop_.size, 1);
}

// The points of the domain at which the relation lacks a pair that it has for another T.
isl::set Steadiness::unsteady_part(const isl::map& relation, const isl::set& domain) const {
  const isl::map ever = call(isl_map_eliminate, relation, isl_dim_param, stop_.size, 1).intersect_domain(domain);
  return ever.is_subset(relation) ? isl::set::empty(domain.space()) : ever.subtract(relation).domain();
}

std::optional<Unsteadiness> Steadiness::fault_of(int step, const isl::map& relation, const ir::Reference& reference,
                                                 std::string_view verb) const {
  const isl::set instances = unsteady_part(relation, model_.step(step).domain);
  if (instances.is_empty()) return std::nullopt;
  const Witness witness = smallest(instances);
  std::span<const isl::val> tag = witness.point;
  return {{reference.range,
           fmt::format("what {} {} [{}]{} is not the same for another {}", take_instance(graph_.steps[step], tag), verb,
                       graph_.items[reference.item].name, when(graph_, witness.sizes), size_)}};
}

// Instance -> (the indices that it names, the item that it gets there).
isl::map Steadiness::layout_of(const ir::Reference& reference, int step) const {
  const int variables = static_cast<int>(graph_.steps[step].variables.size());
  const isl::map named = model_.named(reference, variables).intersect_domain(model_.step(step).domain);
  const isl::map items = model_.through_borders(reference).as_map();
  return named.apply_range(call(isl_map_flat_range_product, items.domain().identity(), items));
}

std::optional<Unsteadiness> Steadiness::fault_before_writes(int number) const {
  const ir::Step& step = graph_.steps[number];
  if (cpp_mentions_size(number)) return {{step.range, fmt::format("the C++ of ({}) depends on {}", step.name, size_)}};
  for (std::size_t read = 0; read < step.reads.size(); ++read) {
    for (std::size_t choice = 0; choice < step.reads[read].choices.size(); ++choice) {
      const ir::Reference& reference = step.reads[read].choices[choice].reference;
      if (auto fault = fault_of(number, model_.step(number).reads[read].choices[choice], reference, "reads of"))
        return fault;
      if (!ir::is_ranged(reference) && !ir::has_border(reference)) continue;
      if (auto fault = fault_of(number, layout_of(reference, number), reference, "reads of")) return fault;
    }
  }
  for (const Dependence& dependence : model_.dependences()) {
    if (dependence.consumer != number) continue;
    const ir::Reference& reference = step.reads[dependence.read].choices[0].reference;
    if (auto fault = fault_of(number, dependence.relation.reverse(), reference, "reads of")) return fault;
  }
  return std::nullopt;
}

std::optional<Unsteadiness> Steadiness::fault_of_write(int step, int write) const {
  return fault_of(step, model_.step(step).writes[write], graph_.steps[step].writes[write].reference, "writes to");
}

isl::set Steadiness::passing_instances(int step) const {
  const isl::set& domain = model_.step(step).domain;
  const isl::set gone = at_any_size(domain).intersect_params(model_.context()).subtract(domain);
  const ir::Expr is_greater = ir::less_equal(ir::size(stop_.size), ir::variable(static_cast<int>(domain.tuple_dim())));
  return at_other_size(model_, gone, stop_.size, is_greater).intersect(domain).coalesce();
}

bool Steadiness::makes_new_items_each_time(int step, int write) const {
  const isl::set items = model_.step(step).writes[write].range();
  const ir::Expr is_less =
      ir::negation(ir::less_equal(ir::size(stop_.size), ir::variable(static_cast<int>(items.tuple_dim()))));
  return at_other_size(model_, items, stop_.size, is_less).is_disjoint(items);
}

bool Steadiness::writers_vary(const Dependence& dependence) const {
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

bool Steadiness::test_looks_ahead() const {
  const auto moves = [&](const ir::Key& key) {
    return key.border && (mentions_size(key.border->first) || mentions_size(key.border->last));
  };
  for (const ir::Read& read : graph_.steps[stop_.step].reads) {
    for (const ir::Choice& choice : read.choices) {
      const isl::set present = model_.present(choice.reference);
      const isl::set missed = model_.step(stop_.step).domain.apply(model_.named(choice.reference, 1)).subtract(present);
      if (std::ranges::any_of(choice.reference.keys, moves) || !at_any_size(missed).is_disjoint(present)) return true;
    }
  }
  return false;
}

}  // namespace cncc::poly
