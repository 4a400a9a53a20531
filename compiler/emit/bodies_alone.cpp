#include "emit/bodies_alone.hpp"

#include "emit/ahead.hpp"
#include "emit/bodies.hpp"
#include "ir/debugging.hpp"

namespace cncc::emit {
namespace {

void write_own_code(CodeWriter& out, const ir::Graph& graph) {
  for (const ir::Nested& nested : graph.nested) {
    write_in_namespace(out, graph, nested.cpp_namespace, *nested.graph, [&](const ir::Graph& inner) {
      write_own_code(out, inner);
      out.line("const cnc::Program cnc_program;");
    });
  }
  write_combiners(out, graph);
  write_bodies(out, graph);
}

}  // namespace

std::string bodies_alone(ir::Graph graph) {
  // A body for a debugger is no template, so the C++ compiler checks all of it although nothing calls it.
  ir::mark_for_debugging(graph, {.for_debugger = true});
  CodeWriter out(graph.name + ".cpp");
  write_opening(out, graph);
  out.line("namespace {{");
  write_derivations(out, graph);
  write_own_code(out, graph);
  out.line("}}  // namespace");
  return out.text();
}

}  // namespace cncc::emit
