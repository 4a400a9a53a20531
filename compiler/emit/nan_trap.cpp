#include "emit/nan_trap.hpp"

#include <algorithm>
#include <filesystem>
#include <set>

#include "emit/bodies.hpp"
#include "emit/instance.hpp"
#include "emit/step_bindings.hpp"

namespace cncc::emit {
namespace {

using Sources = std::set<std::string>;

// It hands on what it reads: a port, or the step that runs a nested graph, which has checks of its own.
bool only_copies(const ir::Graph& graph, const ir::Step& step) {
  return step.copies || graph.scopes[step.scope].sees_host;
}

void add_inputs(const ir::Graph& graph, int item, Sources& sources) {
  const bool has_state = graph.stop && graph.stop->is_segment;
  for (int input = 0; input < (has_state ? graph.stop->own_inputs : std::ssize(graph.inputs)); ++input) {
    if (graph.inputs[input].reference.item == item)
      sources.insert(fmt::format("the input '{}'", graph.inputs[input].name));
  }
}

// The ways in which the item may come to hold a NaN or an infinity that no step is blamed for.
void add_sources(const ir::Graph& graph, int item, std::set<int>& seen, Sources& sources) {
  if (!seen.insert(item).second) return;
  const ir::Reduction reduction = graph.items[item].reduction;
  if (reduction == ir::Reduction::none) add_inputs(graph, item, sources);
  if (reduction == ir::Reduction::min || reduction == ir::Reduction::max || reduction == ir::Reduction::custom)
    sources.insert(fmt::format("the identity of [{}]", graph.items[item].name));
  for (const ir::Step& step : graph.steps) {
    const auto is_item = [&](const ir::Write& write) { return write.reference.item == item; };
    if (!only_copies(graph, step) || std::ranges::none_of(step.writes, is_item)) continue;
    for (const ir::Read& read : step.reads) {
      for (const ir::Choice& choice : read.choices) add_sources(graph, choice.reference.item, seen, sources);
    }
  }
}

bool converts(const ir::Graph& graph, const ir::Read& read, const ir::Choice& choice) {
  return graph.items[choice.reference.item].type.text != graph.items[read.choices[0].reference.item].type.text;
}

// A read that falls back to an item of another type would make some plain number of that item's mark.
bool is_converted(const ir::Graph& graph, int item) {
  for (const ir::Step& step : graph.steps) {
    for (const ir::Read& read : step.reads) {
      for (const ir::Choice& choice : read.choices) {
        if (choice.reference.item == item && converts(graph, read, choice)) return true;
      }
    }
  }
  return false;
}

std::string alternatives(const Sources& sources) {
  return sources.empty() ? "nullptr" : string_literal(fmt::format("{}", fmt::join(sources, " or ")));
}

// The C++ of Read::source.
std::string source_of(const ir::Graph& graph, int step, int number) {
  const ir::Read& read = graph.steps[step].reads[number];
  Sources sources;
  std::set<int> seen;
  for (const ir::Choice& choice : read.choices) {
    add_sources(graph, choice.reference.item, seen, sources);
    if (converts(graph, read, choice))
      sources.insert(fmt::format("the conversion of [{}]", graph.items[choice.reference.item].name));
  }
  std::string without_fallback = alternatives(sources);
  if (!read.fallback) return without_fallback;
  sources.insert("its `else` value");
  if (read.fallback->uses_tag) return alternatives(sources);  // It may mean nothing at this tag.
  std::vector<std::string> arguments{"cnc_parameters"};
  std::ranges::copy(graph.steps[step].variables, std::back_inserter(arguments));
  return fmt::format("cnc::trap::is_bad<void>({}({})) ? {} : {}", fallback_function(graph, step, number),
                     commas(arguments), alternatives(sources), without_fallback);
}

std::string operator_of(const ir::Graph& graph, int item) {
  const std::string name = reduction_operator(graph, {.declared = item, .reduction = graph.items[item].reduction});
  return name.empty() ? "void" : name;
}

std::string cause_of_bad_total(const ir::Graph& graph, int item) {
  Sources causes;
  add_inputs(graph, item, causes);
  const ir::Reduction reduction = graph.items[item].reduction;
  if (reduction == ir::Reduction::sum) causes.insert("an overflow of the sum");
  if (reduction == ir::Reduction::product) causes.insert("an overflow of the product");
  if (reduction == ir::Reduction::custom) causes.insert(graph.items[item].combiner->function.text);
  if (causes.empty()) causes.insert("a port");
  return fmt::format("every step wrote a finite term, so it came from {}", fmt::join(causes, " or "));
}

}  // namespace

void write_trap_warning(CodeWriter& out, const ir::Item& item, const std::string& type) {
  ir::Code check = item.type;
  check.column = 1;
  check.text = fmt::format("static_assert(cnc::trap::looks_into<{}>());", type);
  out.user_code(check);
}

std::string trapped_binding(const std::string& name, const ir::Reference& reference) {
  return count_ranges(reference) > 0 ? "cnc_trapped_" + name : name;
}

void write_trapped_call(CodeWriter& out, const ir::Graph& graph, int step, const ExprPrinter& print,
                        const std::string& call) {
  const ir::Step& own = graph.steps[step];
  std::string read_bindings;
  std::string write_bindings;
  std::vector<std::string> reads;
  std::string writes;
  for (const ir::Read& read : own.reads) {
    const ir::Reference& reference = read.choices[0].reference;
    const std::string binding = trapped_binding(read.name, reference);
    if (binding != read.name)
      out.line("const cnc::trap::ReadView {}({});", binding, view_arguments(read.name, read.name, reference, print));
    read_bindings += ", " + binding;
    reads.push_back(fmt::format("cnc::trap::read({}, {}, {})", string_literal(read.name), binding,
                                source_of(graph, step, static_cast<int>(reads.size()))));
  }
  for (const ir::Write& write : own.writes) {
    const int item = write.reference.item;
    const ir::Reduction reduction = graph.items[item].reduction;
    const std::string binding = trapped_binding(write.name, write.reference);
    if (binding != write.name) {
      out.line("cnc::trap::WriteView {}(std::bool_constant<{}>(), {});", binding, reduction != ir::Reduction::none,
               view_arguments(write.name, write.name, write.reference, print));
    }
    write_bindings += ", " + binding;
    writes +=
        fmt::format(", cnc::trap::write<{}>({}, {}, {}, {})", operator_of(graph, item), string_literal(write.name),
                    binding, print(write.condition), reduction != ir::Reduction::custom && !is_converted(graph, item));
  }

  const std::string place =
      fmt::format("{}:{}", std::filesystem::path(own.body.path).filename().string(), own.body.line);
  out.line("cnc::trap::Search& cnc_search = *cnc_parameters.cnc_search;");
  out.line(
      "const bool cnc_has_run = cnc::trap::run_unless_marked(cnc_search, [&]() __attribute__((always_inline)) {{ {} "
      "}}{});",
      call, read_bindings);
  out.open("if (!cnc_has_run || cnc::trap::needs_look(cnc_search{})) [[unlikely]]", write_bindings);
  out.line("static constexpr cnc::trap::StepInfo cnc_step{{{}, {}, {}, {}}};", step, string_literal(own.name),
           string_literal(place), only_copies(graph, own));
  out.line("cnc::trap::examine(cnc_search, cnc_step, {{{}}}, cnc_has_run, std::make_tuple({}){});",
           commas(own.variables), commas(reads), writes);
  out.close();
}

std::string checked_total(const ir::Graph& graph, const passes::FlowItem& partials,
                          const std::vector<std::string>& indices, const std::string& value) {
  if (!graph.debugging.traps_nan || partials.reduction == ir::Reduction::none) return value;
  const int item = partials.declared;
  return fmt::format("cnc::trap::checked_total<{}>(*p.cnc_search, {}, {}, {}, {}, {{{}}}, {})",
                     operator_of(graph, item), graph.steps.size() + item, string_literal(graph.items[item].name),
                     string_literal(cause_of_bad_total(graph, item)), !is_converted(graph, item), commas(indices),
                     value);
}

}  // namespace cncc::emit
