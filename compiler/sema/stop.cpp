// Lowers `stop` to a step that writes its verdict.
#include <fmt/core.h>

#include <algorithm>

#include "ir/expressions.hpp"
#include "sema/body_names.hpp"
#include "syntax/cpp_text.hpp"

namespace cncc::sema {
namespace {

std::optional<int> stopped_size(Unit& unit, const syntax::Text& name) {
  if (!unit.values.names().find(name)) return std::nullopt;
  const std::vector<ir::Size>& sizes = unit.graph.sizes;
  const auto size = std::ranges::find(sizes, name.text, &ir::Size::name);
  if (size != sizes.end() && !size->is_derived) return static_cast<int>(size - sizes.begin());
  unit.diagnostics.report(Code::bad_stop, name.range, fmt::format("'{}' is not a size that a run sets", name.text),
                          "declare the limit as one: param T = 100000;");
  return std::nullopt;
}

std::vector<ir::Read> lower_reads(Unit& unit, const syntax::Stop& stop) {
  BodyNames names(unit);
  std::vector<ir::Read> reads;
  for (const syntax::Read& read : stop.reads) {
    names.add_binding(read.choices[0].reference);
    reads.push_back(lower_read(unit, read, {}));
  }
  check_accesses(unit, reads, 0, stop.head);
  return reads;
}

// The step's tag variable takes the place of the size, in its reads and in all that its C++ sees.
void put_tag_for_size(ir::Graph& graph, ir::Step& step, int size) {
  const std::vector<ir::Expr> sizes = ir::replacing_size(size, ir::variable(0));
  step.domain = ir::all({ir::equal(ir::variable(0), ir::size(size)), ir::substitute(step.domain, sizes)});
  for (ir::Read& read : step.reads) {
    for (ir::Choice& choice : read.choices) {
      for (ir::Key& key : choice.reference.keys) {
        key.first = ir::substitute(key.first, sizes);
        if (key.last) key.last = ir::substitute(*key.last, sizes);
      }
      if (choice.condition) choice.condition = ir::substitute(*choice.condition, sizes);
    }
    if (read.fallback) read.fallback->uses_tag = true;
  }
  ir::Scope scope = graph.scopes[0];
  std::erase_if(scope.integers, [&](const ir::Scope::Integer& integer) { return integer.name == step.variables[0]; });
  for (ir::Scope::Integer& integer : scope.integers) integer.value = ir::substitute(integer.value, sizes);
  step.scope = static_cast<int>(graph.scopes.size());
  graph.scopes.push_back(std::move(scope));
}

}  // namespace

void lower_stop(Unit& unit) {
  const std::vector<syntax::Stop>& stops = unit.file.stops;
  if (stops.empty()) return;
  const syntax::Stop& stop = stops[0];
  if (stops.size() > 1) {
    unit.diagnostics.report({Code::bad_stop,
                             stops[1].head,
                             "a file has at most one 'stop'",
                             "join the tests with ||, or move the inner loop to a file of its own and 'use' it",
                             {{stop.head, "this is the first"}}});
  }
  std::set<std::string> bindings;
  for (const syntax::Read& read : stop.reads) bindings.insert(read.choices[0].reference.name.text);
  unit.values.data().set_bindings(std::move(bindings));
  const ir::Expr condition = unit.values.conditions(stop.conditions);
  ir::Step step{.name = "stop",
                .variables = {stop.size.text},
                .domain = condition,
                .reads = lower_reads(unit, stop),
                .body = unit.values.code(stop.body),
                .range = stop.head,
                .is_port = true};
  unit.values.data().set_bindings({});
  const std::optional<int> size = stopped_size(unit, stop.size);
  if (!size) return;
  if (std::ranges::count(syntax::cpp_tokens(stop.body.text), "return") == 0) {
    unit.diagnostics.report(Code::bad_stop, stop.body.range, "this never returns a value",
                            "say whether to stop: { return change < tolerance; }");
  }

  ir::Graph& graph = unit.graph;
  put_tag_for_size(graph, step, *size);
  const std::string opening = "cnc_verdict = [&]() -> bool {";
  step.body.text = opening + step.body.text + "}();";
  step.body.column = std::max(1, step.body.column - static_cast<int>(opening.size()));
  step.writes.push_back({"cnc_verdict", {static_cast<int>(graph.items.size()), {{ir::variable(0)}}, stop.head}});
  graph.items.push_back({.name = "stop.verdict",
                         .type = unit.values.code({"bool", stop.head}),
                         .dimensions = 1,
                         .range = stop.head,
                         .index_names = step.variables,
                         .is_hidden = true});
  graph.stop = {*size, static_cast<int>(graph.steps.size()), condition};
  while (unit.steps.declaration(step.name)) step.name += '_';
  graph.steps.push_back(std::move(step));
}

}  // namespace cncc::sema
