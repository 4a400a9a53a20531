#include "sema/inline.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <stdexcept>

#include "ir/expressions.hpp"
#include "ir/print.hpp"
#include "sema/copy_step.hpp"
#include "sema/nested.hpp"
#include "sema/relocation.hpp"
#include "support/limits.hpp"

namespace cncc::sema {
namespace {

class Inliner {
 public:
  Inliner(Unit& unit, const UsedGraph& used, Connections connections)
      : unit_(unit),
        graph_(unit.graph),
        source_(used),
        use_(used.use),
        used_(used.graph),
        guard_(used.instances.guard),
        connections_(std::move(connections)),
        moved_(graph_, used, connections_) {}

  void run() {
    add_parameters();
    add_requirements();
    add_cpp();
    for (const Connections::Array& connection : connections_.arrays) add_port_fits(connection);
    if (used_.stop) {
      add_step(nest_graph(unit_, source_, connections_));
      return;
    }
    for (const ir::Item& item : used_.items) graph_.items.push_back(moved_(item));
    for (const ir::Step& step : used_.steps) add_step(moved_(step));
    for (const ir::TileDirective& tile : used_.tiles) graph_.tiles.push_back(moved_(tile));
    for (const ir::PlaceDirective& place : used_.places) graph_.places.push_back(moved_(place));
    for (const ir::CoarseStep& coarse : used_.coarse_steps) graph_.coarse_steps.push_back(moved_(coarse));
    for (const ir::PortFit& fit : used_.port_fits) {
      graph_.port_fits.push_back({moved_(fit.expected), moved_(fit.given), fit.port, fit.axis, fit.range,
                                  ir::all({guard_, moved_(fit.guard)})});
    }
    graph_.nested.insert(graph_.nested.end(), used_.nested.begin(), used_.nested.end());
    for (const Connections::Array& connection : connections_.arrays) add_step(port_step(connection));
  }

 private:
  void add_step(ir::Step step) {
    while (unit_.steps.declaration(step.name)) step.name += '_';  // A port may share a step's name.
    unit_.steps.declare({step.name, step.range}, static_cast<int>(graph_.steps.size()));
    graph_.steps.push_back(std::move(step));
  }

  void add_parameters() {
    for (ir::Size size : used_.sizes) {
      size.name = moved_.qualified(size.name);
      if (size.is_derived) graph_.sizes.push_back(std::move(size));
    }
    for (ir::TypedParameter value : used_.typed_parameters) {
      value.name = moved_.qualified(value.name);
      if (value.is_derived) graph_.typed_parameters.push_back(std::move(value));
    }
    for (const ir::Scope& scope : used_.scopes) graph_.scopes.push_back(moved_(scope));
    for (const ir::Derivation& derivation : used_.derivations) graph_.derivations.push_back(moved_(derivation));
  }

  void require(const ir::Expr& condition, std::string text, SourceRange range) {
    graph_.requirements.push_back(
        {guard_ == ir::Expr::always() ? condition : ir::any({ir::negation(guard_), condition}), std::move(text),
         range});
  }

  void add_requirements() {
    for (std::size_t size = 0; size < used_.sizes.size(); ++size) {
      const ir::Expr& value = connections_.sizes[size];
      if (is_plainly_not_negative(value)) continue;
      require(
          ir::less_equal(ir::Expr::constant(0), value),
          fmt::format("{} >= 0 (the size {})", ir::to_string(graph_, value), moved_.qualified(used_.sizes[size].name)),
          use_.name.range);
    }
    for (const ir::Requirement& requirement : used_.requirements) {
      const ir::Expr condition = moved_(requirement.condition);
      require(condition, fmt::format("{} (for {})", ir::to_string(graph_, condition), use_.name.text),
              requirement.range);
    }
  }

  // A file's blocks appear once, however often it is used, and before its user's, which may need their types.
  void add_cpp() {
    for (const ir::Code& block : used_.preamble) {
      const auto is_same = [&](const ir::Code& other) {
        std::error_code ignored;
        return other.line == block.line && other.column == block.column &&
               std::filesystem::equivalent(other.path, block.path, ignored);
      };
      if (std::ranges::any_of(graph_.preamble, is_same)) continue;
      graph_.preamble.insert(graph_.preamble.end() - std::ssize(unit_.file.preamble), block);
    }
    for (const std::string& link : used_.links) {
      if (std::ranges::count(graph_.links, link) == 0) graph_.links.push_back(link);
    }
  }

  void add_port_fits(const Connections::Array& connection) {
    const std::vector<ir::Key> expected = axes_of(connection.array->reference);
    const std::vector<ir::Key> given = axes_of(connection.block);
    for (int axis = 0; axis < std::ssize(given); ++axis) {
      graph_.port_fits.push_back({at_least_zero(moved_(ir::length(expected[axis]))),
                                  at_least_zero(ir::length(given[axis])), connection.array->name, axis,
                                  connection.block.range, guard_});
    }
  }

  // Its tag is that of the use, and then the user's indices along the block's ranges.
  ir::Step port_step(const Connections::Array& connection) {
    const ir::Array& array = *connection.array;
    const ir::Scope& scope = used_.scopes[0];
    ir::Step step{.name = array.name, .range = connection.block.range};
    if (array.fallback) step.body = array.fallback->code;  // So that the tag hides none of its names.
    step = moved_(step);
    ir::Reference outer = connection.block;
    ir::Reference inner = moved_(array.reference);
    auto inner_key = inner.keys.begin();
    int axis = 0;
    for (ir::Key& key : outer.keys) {
      if (!key.last) continue;
      while (!inner_key->last) ++inner_key;
      const ir::Expr index = ir::variable(static_cast<int>(step.variables.size()));
      std::string name = fmt::format("i{}", axis++);
      while (std::ranges::count(step.variables, name = unseen_name(name, scope, array.fallback)) > 0) name += '_';
      step.variables.push_back(name);
      step.domain = ir::all({step.domain, ir::less_equal(key.first, index), ir::less_equal(index, *key.last)});
      *inner_key = {ir::add(index, ir::subtract(inner_key->first, key.first))};
      key = {index, std::nullopt, key.border};
    }
    return copy_step(unit_, step, connection.is_input ? outer : inner, connection.is_input ? inner : outer,
                     array.fallback, scope);
  }

  Unit& unit_;
  ir::Graph& graph_;
  const UsedGraph& source_;
  const syntax::Use& use_;
  const ir::Graph& used_;
  const ir::Expr& guard_;
  Connections connections_;
  Relocation moved_;
};

std::size_t count_steps(const ir::Graph& graph) {
  std::size_t steps = graph.steps.size();
  for (const ir::Nested& nested : graph.nested) steps += count_steps(*nested.graph);
  return steps;
}

// Empty if there is none.
std::string passed_limit(const ir::Graph& graph, const UsedGraph& used) {
  if (count_steps(graph) + count_steps(used.graph) + used.use.ports.size() > limits::steps)
    return fmt::format("a graph has at most {} steps", limits::steps);
  if (graph.sizes.size() + std::ranges::count_if(used.graph.sizes, &ir::Size::is_derived) > limits::sizes)
    return fmt::format("a graph has at most {} sizes", limits::sizes);
  std::size_t widest = 0;
  for (const ir::Item& item : used.graph.items) widest = std::max<std::size_t>(widest, item.dimensions);
  for (const ir::Step& step : used.graph.steps) widest = std::max(widest, step.variables.size());
  if (!used.graph.stop && widest + used.instances.variables.size() > limits::dimensions)
    return fmt::format("with this tag, an item or a step of the used graph has more than {} indices",
                       limits::dimensions);
  return {};
}

}  // namespace

void inline_graph(Unit& unit, const UsedGraph& used) {
  const SourceRange range = used.use.name.range;
  if (const std::string limit = passed_limit(unit.graph, used); !limit.empty()) {
    unit.diagnostics.report(Code::limit, range, limit);
    return;
  }
  try {
    std::optional<Connections> connections = connect(unit, used);
    if (!connections) return;
    if (used.graph.stop && std::ranges::all_of(connections->arrays, &Connections::Array::is_input)) {
      unit.diagnostics.report(Code::port_mismatch, range, "a graph with a 'stop' needs one of its outputs connected");
      return;
    }
    Inliner(unit, used, std::move(*connections)).run();
  } catch (const std::overflow_error&) {
    unit.diagnostics.report(Code::bad_constant, range, "with these sizes, an index does not fit in 64 bits");
  } catch (const std::length_error&) {
    unit.diagnostics.report(Code::limit, range, "with these sizes, an expression has too many terms");
  }
}

}  // namespace cncc::sema
