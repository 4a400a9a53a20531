#include "sema/nested.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "ir/expressions.hpp"

namespace cncc::sema {
namespace {

// Its arrays are those of the ports, in their order.
ir::Graph with_connected_arrays(ir::Graph graph, const Connections& connections) {
  const std::vector<ir::Array> offered = std::exchange(graph.outputs, {});
  graph.inputs.clear();
  for (const Connections::Array& port : connections.arrays)
    (port.is_input ? graph.inputs : graph.outputs).push_back(*port.array);
  for (const ir::Array& output : offered) {
    const int item = output.reference.item;
    if (!graph.items[item].is_hidden || std::ranges::count(graph.outputs, output.name, &ir::Array::name) > 0) continue;
    for (ir::Step& step : graph.steps) {
      if (step.copies && step.writes[0].reference.item == item) step.domain = ir::any({});
    }
  }
  return graph;
}

std::string add_integer(ir::Scope& scope, const ir::Expr& value) {
  return scope.integers.emplace_back(ir::Scope::Integer{fmt::format("cnc_index{}", scope.integers.size()), value}).name;
}

// C++ that gives the call its sizes and typed parameters.
std::string parameter_lists(const ir::Graph& used, const Connections& connections, ir::Scope& scope) {
  std::vector<std::string> sizes;
  std::vector<std::string> values;
  sizes.reserve(connections.sizes.size());
  for (const ir::Expr& size : connections.sizes) sizes.push_back(add_integer(scope, size));
  for (ir::Scope::Typed typed : connections.typed) {
    typed.name = fmt::format("cnc_value{}", values.size());
    typed.type = used.typed_parameters[values.size()].type;
    values.push_back("&" + typed.name);
    scope.typed.push_back(std::move(typed));
  }
  return fmt::format("{{{}}}, {{{}}}", fmt::join(sizes, ", "), fmt::join(values, ", "));
}

}  // namespace

ir::Step nest_graph(Unit& unit, const UsedGraph& used, const Connections& connections) {
  const std::string cpp_namespace = fmt::format("cnc_nested{}", used.file);
  unit.graph.nested.push_back(
      {cpp_namespace, std::make_shared<ir::Graph>(with_connected_arrays(used.graph, connections))});

  ir::Scope scope{.sees_host = true};
  ir::Step step{.name = used.use.name.text,
                .variables = used.instances.variables,
                .domain = used.instances.domain,
                .scope = static_cast<int>(unit.graph.scopes.size()),
                .range = used.use.name.range,
                .is_port = true};
  std::string before = fmt::format("cnc::NestedRun cnc_run({}::cnc_program, cnc_host, {});", cpp_namespace,
                                   parameter_lists(used.graph, connections, scope));
  std::string after;
  for (const Connections::Array& port : connections.arrays) {
    const std::string name = fmt::format("cnc_port{}", step.reads.size() + step.writes.size());
    std::string arguments = name;
    for (const ir::Key& key : axes_of(port.block)) {
      const std::string first = add_integer(scope, key.first);
      arguments += fmt::format(", cnc::PortRange{{{}, {}}}", first, add_integer(scope, key.last.value_or(key.first)));
    }
    const std::string& type = used.graph.items[port.array->reference.item].type.text;
    if (port.is_input) {
      step.reads.push_back({name, {{port.block}}});
      before += fmt::format(" cnc_run.give<{}>({});", type, arguments);
    } else {
      step.writes.push_back({name, port.block});
      after += fmt::format(" cnc_run.take<{}>({});", type, arguments);
    }
  }
  step.body = unit.values.code({fmt::format("{} cnc_run.run();{}", before, after), step.range});
  unit.graph.scopes.push_back(std::move(scope));
  return step;
}

}  // namespace cncc::sema
