#include "poly/model.hpp"

#include "ir/expressions.hpp"
#include "poly/within_budget.hpp"

namespace cncc::poly {
namespace {

isl::set natural_sizes(isl::ctx isl, const ir::Graph& graph) {
  isl::space space = isl::space::unit(isl);
  // isl::id's own constructor parses its text, and a size may be named like one of isl's keywords.
  for (const ir::Size& size : graph.sizes) {
    space = space.add_param(isl::manage(isl_id_alloc(isl.get(), size_name(size).c_str(), nullptr)));
  }
  isl::set sizes = isl::set::universe(space);
  for (unsigned size = 0; size < graph.sizes.size(); ++size) {
    sizes = call(isl_set_lower_bound_si, sizes, isl_dim_param, size, 0);
  }
  return sizes;
}

isl::pw_aff coordinate(const isl::space& space, isl_dim_type type, ir::Index position) {
  return isl::manage(isl_pw_aff_var_on_domain(isl_local_space_from_space(space.copy()), type, position));
}

int variable_count(const ir::Step& step) { return static_cast<int>(step.variables.size()); }

}  // namespace

std::string size_name(const ir::Size& size) {
  std::string name = "n_";
  for (const char letter : size.name) name += letter == '.' ? "_dot_" : std::string(1, letter);
  return name;
}

Model::Model(isl::ctx isl, const ir::Graph& graph, unsigned long budget)
    : graph_(graph), context_(natural_sizes(isl, graph)) {
  each_within_budget(isl, budget, "requirement", graph.requirements, &ir::Requirement::range,
                     [&](const auto& required) {
                       if (unmet_ != nullptr) return;
                       context_ = context_.intersect(condition(required.condition, 0).params()).coalesce();
                       if (context_.is_empty()) unmet_ = &required;
                     });
  for (const ir::Item& item : graph.items) produced_.push_back(isl::set::empty(space(item.dimensions)));
  each_within_budget(isl, budget, "input", graph.inputs, range_of_array, [&](const ir::Array& input) {
    isl::set& produced = produced_[input.reference.item];
    produced = produced.unite(cells(input)).coalesce();
  });
  for (const ir::Step& step : graph.steps) within_budget(isl, budget, step, [&] { add_step(step); });

  // What a read takes depends on all that is produced.
  for (int number = 0; number < std::ssize(steps_); ++number) {
    const ir::Step& step = graph.steps[number];
    within_budget(isl, budget, step, [&] {
      StepModel& modelled = steps_[number];
      for (const ir::Read& read : step.reads) {
        modelled.reads.push_back(read_model(read, modelled.domain, variable_count(step)));
      }
      add_dependences(number);
    });
  }
}

void Model::add_step(const ir::Step& step) {
  const int variables = variable_count(step);
  StepModel& modelled = steps_.emplace_back();
  modelled.domain = condition(step.domain, variables).intersect_params(context_).coalesce();
  for (const ir::Write& write : step.writes) {
    const isl::set writers = modelled.domain.intersect(condition(write.condition, variables));
    modelled.writes.push_back(access(write.reference, variables).intersect_domain(writers).coalesce());
    isl::set& produced = produced_[write.reference.item];
    produced = produced.unite(modelled.writes.back().range()).coalesce();
  }
}

ReadModel Model::read_model(const ir::Read& read, isl::set instances, int variables) const {
  ReadModel result;
  for (const ir::Choice& choice : read.choices) {
    const isl::set wanted = choice.condition ? condition(*choice.condition, variables) : instances;
    const isl::map named = access(choice.reference, variables)
                               .intersect_domain(choice.condition ? instances.intersect(wanted) : instances);
    // Most reads find all they name, and their relation then stays in one piece.
    const isl::set& available = produced_[choice.reference.item];
    result.choices.push_back(
        (named.range().is_subset(available) ? named : named.intersect_range(available)).coalesce());
    if (&choice == &read.choices.back()) break;
    instances = instances.subtract(choice.condition ? wanted : result.choices.back().domain()).coalesce();
  }
  return result;
}

void Model::add_dependences(int consumer) {
  const std::vector<ir::Read>& reads = graph_.steps[consumer].reads;
  for (int read = 0; read < std::ssize(reads); ++read) {
    for (int producer = 0; producer < std::ssize(steps_); ++producer) {
      const std::vector<ir::Write>& writes = graph_.steps[producer].writes;
      for (int write = 0; write < std::ssize(writes); ++write) {
        isl::map relation;
        for (std::size_t choice = 0; choice < reads[read].choices.size(); ++choice) {
          if (ir::are_plainly_apart(reads[read].choices[choice].reference, writes[write].reference)) continue;
          const isl::map flow =
              steps_[producer].writes[write].apply_range(steps_[consumer].reads[read].choices[choice].reverse());
          relation = relation.is_null() ? flow : relation.unite(flow);
        }
        if (relation.is_null() || relation.is_empty()) continue;
        dependences_.push_back({producer, write, consumer, read, relation.coalesce()});
      }
    }
  }
}

isl::space Model::space(int variables) const { return context_.space().add_unnamed_tuple(variables); }

isl::pw_aff Model::value(const ir::Expr& expr, int variables) const {
  const auto operand = [&](int position) { return value(expr.operands[position], variables); };
  const isl::val number(context_.ctx(), expr.value);
  switch (expr.op) {
    case ir::Expr::Op::constant:
      return space(variables).zero_aff_on_domain().add_constant(number);
    case ir::Expr::Op::size:
      return coordinate(space(variables), isl_dim_param, expr.value);
    case ir::Expr::Op::variable:
      return coordinate(space(variables), isl_dim_set, expr.value);
    case ir::Expr::Op::add:
      return operand(0).add(operand(1));
    case ir::Expr::Op::subtract:
      return operand(0).sub(operand(1));
    case ir::Expr::Op::min:
      return operand(0).min(operand(1));
    case ir::Expr::Op::max:
      return operand(0).max(operand(1));
    case ir::Expr::Op::scale:
      return operand(0).scale(number);
    case ir::Expr::Op::floor_div:
      return operand(0).scale_down(number).floor();
    case ir::Expr::Op::floor_mod:
      return operand(0).mod(number);
    default:
      return condition(expr, variables).indicator_function();
  }
}

isl::set Model::condition(const ir::Expr& expr, int variables) const {
  const auto side = [&](int position) { return value(expr.operands[position], variables); };
  switch (expr.op) {
    case ir::Expr::Op::less_equal:
      return side(0).le_set(side(1)).coalesce();
    case ir::Expr::Op::equal:
      return side(0).eq_set(side(1));
    case ir::Expr::Op::negation:
      return condition(expr.operands[0], variables).complement();
    case ir::Expr::Op::any: {
      isl::set result = isl::set::empty(space(variables));
      for (const ir::Expr& operand : expr.operands) result = result.unite(condition(operand, variables));
      return result;
    }
    default: {
      isl::set result = isl::set::universe(space(variables));
      for (const ir::Expr& operand : expr.operands) result = result.intersect(condition(operand, variables));
      return result;
    }
  }
}

isl::map Model::access(const ir::Reference& reference, int variables) const {
  const isl::map indices = named(reference, variables);
  return ir::has_border(reference) ? indices.apply_range(through_borders(reference).as_map()) : indices;
}

isl::pw_aff Model::mapped(const isl::pw_aff& index, const ir::Border& border, int variables) const {
  const isl::pw_aff first = value(border.first, variables);
  const isl::pw_aff last = value(border.last, variables);
  const auto inside = [&](const isl::pw_aff& form) {
    return form.intersect_domain(form.ge_set(first).intersect(form.le_set(last)));
  };
  const auto beyond = [&](const isl::pw_aff& near, const isl::pw_aff& far, int inwards) {
    if (border.kind == ir::Border::Kind::wrap) return inside(index.sub(near).add(far).add_constant(inwards));
    return inside(border.kind == ir::Border::Kind::clamp ? near : near.scale(2).sub(index));
  };
  return inside(index)
      .union_add(beyond(first, last, 1).intersect_domain(index.lt_set(first)))
      .union_add(beyond(last, first, -1).intersect_domain(index.gt_set(last)));
}

isl::pw_multi_aff Model::through_borders(const ir::Reference& reference) const {
  const int dimensions = static_cast<int>(reference.keys.size());
  isl::pw_multi_aff cell = isl::multi_aff::zero(space(dimensions).add_unnamed_tuple(0));
  for (int dimension = 0; dimension < dimensions; ++dimension) {
    const isl::pw_aff index = coordinate(space(dimensions), isl_dim_set, dimension);
    const std::optional<ir::Border>& border = reference.keys[dimension].border;
    cell = cell.flat_range_product(border ? mapped(index, *border, dimensions) : index);
  }
  return cell;
}

isl::set Model::present(const ir::Reference& reference) const {
  const isl::set& cells = produced_[reference.item];
  return ir::has_border(reference) ? cells.preimage(through_borders(reference)).coalesce() : cells;
}

isl::map Model::named(const ir::Reference& reference, int variables) const {
  const auto graph_of = [&](const ir::Expr& expr) { return value(expr, variables).as_map(); };
  isl::map result = call(isl_map_from_domain, isl::set::universe(space(variables)));
  for (const ir::Key& key : reference.keys) {
    isl::map index = graph_of(key.first);
    if (key.last) {
      const isl::map or_more = call(isl_map_lex_le, space(1));
      index = index.apply_range(or_more).coalesce().intersect(
          graph_of(*key.last).apply_range(or_more.reverse()).coalesce());
    }
    result = call(isl_map_flat_range_product, result, index);
  }
  return result;
}

isl::set Model::cells(const ir::Array& array) const {
  const isl::set all = access(array.reference, 0).range().intersect_params(context_);
  if (array.among == ir::Expr::always()) return all;
  return all.intersect(condition(array.among, static_cast<int>(array.reference.keys.size()))).coalesce();
}

}  // namespace cncc::poly
