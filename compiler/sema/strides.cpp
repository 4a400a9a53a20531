// Lowers the `by` of inputs and outputs.
#include <fmt/core.h>

#include <algorithm>
#include <stdexcept>

#include "ir/expressions.hpp"
#include "sema/copy_step.hpp"

namespace cncc::sema {
namespace {

ir::Array through_hidden_item(Unit& unit, const ir::Array& array, const std::vector<ir::Index>& strides,
                              bool is_input) {
  ir::Graph& graph = unit.graph;
  const ir::Item& named = graph.items[array.reference.item];
  const std::string name = fmt::format("env.{}.{}", is_input ? "in" : "out", array.name);
  ir::Item item{.name = name, .type = named.type, .range = array.reference.range, .is_hidden = true};
  ir::Step step{.name = name, .range = item.range};
  ir::Reference all{static_cast<int>(graph.items.size()), {}, item.range};
  ir::Reference dense = all;
  ir::Reference spread = array.reference;
  std::vector<cnc::Signature::Spacing> spacings;
  for (std::size_t index = 0; index < strides.size(); ++index) {
    ir::Key& key = spread.keys[index];
    if (!key.last) continue;
    const ir::Expr position = ir::variable(item.dimensions++);
    const ir::Expr taken = ir::add(key.first, ir::scale(position, strides[index]));
    item.index_names.push_back(named.index_names[index]);
    step.variables.push_back(unseen_name(fmt::format("i{}", position.value), graph.scopes[0], array.fallback));
    step.domain =
        ir::all({step.domain, ir::less_equal(ir::Expr::constant(0), position), ir::less_equal(taken, *key.last)});
    all.keys.push_back({ir::Expr::constant(0), ir::floor_div(ir::subtract(*key.last, key.first), strides[index])});
    dense.keys.push_back({position});
    spacings.push_back({key.first, strides[index]});
    key = {taken};
  }
  graph.items.push_back(item);
  graph.steps.push_back(
      copy_step(unit, step, is_input ? dense : spread, is_input ? spread : dense, array.fallback, graph.scopes[0]));
  return {.name = array.name, .reference = all, .spacings = spacings};
}

}  // namespace

ir::Array strided_array(Unit& unit, ir::Array array, const std::vector<ir::Index>& strides, bool is_input) {
  if (std::ranges::count(strides, 1) == std::ssize(strides)) return array;
  try {
    return through_hidden_item(unit, array, strides, is_input);
  } catch (const std::overflow_error&) {
    unit.diagnostics.report(Code::bad_constant, array.reference.range, "this does not fit in 64 bits");
    return array;
  }
}

}  // namespace cncc::sema
