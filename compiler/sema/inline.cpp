#include "sema/inline.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <stdexcept>

#include "ir/expressions.hpp"
#include "ir/print.hpp"
#include "sema/ports.hpp"
#include "support/limits.hpp"

namespace cncc::sema {
namespace {

class Inliner {
 public:
  Inliner(Unit& unit, const syntax::Use& use, const ir::Graph& used, Connections connections)
      : unit_(unit),
        graph_(unit.graph),
        use_(use),
        used_(used),
        connections_(std::move(connections)),
        first_scope_(static_cast<int>(graph_.scopes.size())),
        first_item_(static_cast<int>(graph_.items.size())),
        first_step_(static_cast<int>(graph_.steps.size())) {}

  void run() {
    add_requirements();
    add_cpp();
    for (const ir::Scope& scope : used_.scopes) graph_.scopes.push_back(moved(scope));
    for (ir::Item item : used_.items) {
      item.name = qualified(item.name);
      graph_.items.push_back(std::move(item));
    }
    for (const ir::Step& step : used_.steps) add_step(moved(step));
    add_directives();
    for (const ir::CoarseStep& coarse : used_.coarse_steps) graph_.coarse_steps.push_back(moved(coarse));
    for (const ir::PortFit& fit : used_.port_fits) {
      graph_.port_fits.push_back({moved(fit.expected), moved(fit.given), fit.port, fit.axis, fit.range});
    }
    for (const Connections::Array& connection : connections_.arrays) add_step(port_step(connection));
  }

 private:
  [[nodiscard]] std::string qualified(const std::string& name) const { return use_.name.text + "." + name; }

  // Each `moved` restates a part of the used graph in the user's sizes and numbers.
  [[nodiscard]] ir::Expr moved(const ir::Expr& expr) const {
    ir::Expr result = ir::substitute(expr, connections_.sizes);
    // Sizes put into sizes, through many files, could double an expression each time.
    if (ir::node_count(result) > 16 * limits::expression_terms) throw std::length_error("expression");
    return result;
  }

  [[nodiscard]] ir::Reference moved(ir::Reference reference) const {
    reference.item += first_item_;
    for (ir::Key& key : reference.keys) {
      key.first = moved(key.first);
      if (key.last) key.last = moved(*key.last);
    }
    return reference;
  }

  [[nodiscard]] ir::Scope moved(ir::Scope scope) const {
    for (ir::Scope::Integer& integer : scope.integers) integer.value = moved(integer.value);
    for (ir::Scope::Typed& typed : scope.typed) {
      if (!typed.parameter) continue;
      const ir::Scope::Typed& given = connections_.typed[*typed.parameter];
      typed.parameter = given.parameter;
      typed.literal = given.literal;
    }
    return scope;
  }

  [[nodiscard]] ir::Step moved(ir::Step step) const {
    step.name = qualified(step.name);
    step.domain = moved(step.domain);
    step.scope += first_scope_;
    for (ir::Read& read : step.reads) {
      for (ir::Choice& choice : read.choices) {
        choice.reference = moved(choice.reference);
        if (choice.condition) choice.condition = moved(*choice.condition);
      }
    }
    for (ir::Write& write : step.writes) {
      write.reference = moved(write.reference);
      write.condition = moved(write.condition);
    }
    return step;
  }

  [[nodiscard]] ir::CoarseStep moved(ir::CoarseStep coarse) const {
    coarse.step += first_step_;
    coarse.scope += first_scope_;
    coarse.condition = moved(coarse.condition);
    for (ir::CoarseStep::Block& block : coarse.blocks) {
      if (block.source) block.source = moved(*block.source);
      if (block.target) block.target = moved(*block.target);
    }
    return coarse;
  }

  void add_step(ir::Step step) {
    while (unit_.steps.declaration(step.name)) step.name += '_';  // A port may share a step's name.
    unit_.steps.declare({step.name, step.range}, static_cast<int>(graph_.steps.size()));
    graph_.steps.push_back(std::move(step));
  }

  void add_requirements() {
    for (std::size_t size = 0; size < used_.sizes.size(); ++size) {
      const ir::Expr& value = connections_.sizes[size];
      if (is_plainly_not_negative(value)) continue;
      graph_.requirements.push_back(
          {ir::less_equal(ir::Expr::constant(0), value),
           fmt::format("{} >= 0 (the size {})", ir::to_string(graph_, value), qualified(used_.sizes[size].name)),
           use_.name.range});
    }
    for (const ir::Requirement& requirement : used_.requirements) {
      const ir::Expr condition = moved(requirement.condition);
      graph_.requirements.push_back(
          {condition, fmt::format("{} (for {})", ir::to_string(graph_, condition), use_.name.text), requirement.range});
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

  void add_directives() {
    for (ir::TileDirective tile : used_.tiles) {
      tile.step += first_step_;
      for (ir::Expr& axis : tile.axes) axis = moved(axis);
      for (ir::Expr& size : tile.sizes) size = moved(size);
      graph_.tiles.push_back(std::move(tile));
    }
    for (ir::PlaceDirective place : used_.places) {
      place.step += first_step_;
      for (ir::PlaceDirective::Axis& axis : place.axes) axis.run = moved(axis.run);
      graph_.places.push_back(std::move(place));
    }
  }

  // A name that neither the used file's values nor an output's fallback has.
  [[nodiscard]] std::string fresh_name(std::string name, const ir::Array& array) const {
    const ir::Scope& scope = used_.scopes[0];
    while (std::ranges::count(scope.integers, name, &ir::Scope::Integer::name) > 0 ||
           std::ranges::count(scope.typed, name, &ir::Scope::Typed::name) > 0 ||
           (array.fallback && array.fallback->code.text.find(name) != std::string::npos)) {
      name += '_';
    }
    return name;
  }

  // Its tags are the user's indices along the block's ranges.
  ir::Step port_step(const Connections::Array& connection) {
    const ir::Array& array = *connection.array;
    const SourceRange range = connection.block.range;
    ir::Step step{.name = qualified(array.name), .scope = first_scope_, .range = range, .is_port = true};
    ir::Reference outer = connection.block;
    ir::Reference inner = moved(array.reference);
    auto inner_key = inner.keys.begin();
    for (ir::Key& key : outer.keys) {
      if (!key.last) continue;
      while (!inner_key->last) ++inner_key;
      const int axis = static_cast<int>(step.variables.size());
      const ir::Expr index = ir::variable(axis);
      graph_.port_fits.push_back(
          {at_least_zero(ir::length(*inner_key)), at_least_zero(ir::length(key)), array.name, axis, range});
      step.variables.push_back(fresh_name(fmt::format("i{}", axis), array));
      step.domain = ir::all({step.domain, ir::less_equal(key.first, index), ir::less_equal(index, *key.last)});
      *inner_key = {ir::add(index, ir::subtract(inner_key->first, key.first)), std::nullopt};
      key = {index, std::nullopt};
    }

    const std::string source = fresh_name("source", array);
    const std::string target = fresh_name("target", array);
    step.reads.push_back({source, {{connection.is_input ? outer : inner, std::nullopt}}, array.fallback});
    step.writes.push_back({target, connection.is_input ? inner : outer});
    step.body = unit_.values.code({fmt::format("{} = {};", target, source), range});
    return step;
  }

  Unit& unit_;
  ir::Graph& graph_;
  const syntax::Use& use_;
  const ir::Graph& used_;
  Connections connections_;
  int first_scope_;
  int first_item_;
  int first_step_;
};

}  // namespace

void inline_graph(Unit& unit, const syntax::Use& use, const ir::Graph& used) {
  if (unit.graph.steps.size() + used.steps.size() + use.ports.size() > limits::steps) {
    unit.diagnostics.report(Code::limit, use.name.range, fmt::format("a graph has at most {} steps", limits::steps));
    return;
  }
  try {
    if (std::optional<Connections> connections = connect(unit, use, used)) {
      Inliner(unit, use, used, std::move(*connections)).run();
    }
  } catch (const std::overflow_error&) {
    unit.diagnostics.report(Code::bad_constant, use.name.range, "with these sizes, an index does not fit in 64 bits");
  } catch (const std::length_error&) {
    unit.diagnostics.report(Code::limit, use.name.range, "with these sizes, an expression has too many terms");
  }
}

}  // namespace cncc::sema
