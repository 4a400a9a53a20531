#include "emit/untiled.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <bit>

#include "emit/ahead.hpp"
#include "emit/bodies.hpp"
#include "emit/signature.hpp"
#include "ir/print.hpp"
#include "poly/within_budget.hpp"

namespace cncc::emit {
namespace {

using Lines = std::vector<std::string>;

// The user's C++, at its own line and column.
std::string untiled_code(const ir::Code& code) {
  return fmt::format("\n#line {} {}\n{}{}\n", code.line, string_literal(code.path), std::string(code.column - 1, ' '),
                     code.text);
}

std::string untiled_value(const ir::Expr& expr) {
  using Op = ir::Expr::Op;
  Lines operands;
  for (const ir::Expr& operand : expr.operands) operands.push_back(untiled_value(operand));
  const auto joined = [&](std::string_view symbol) { return fmt::format("({})", fmt::join(operands, symbol)); };
  switch (expr.op) {
    case Op::constant:
      return fmt::format("cnc::Index{{{}}}", expr.value);
    case Op::size:
      return fmt::format("cnc_sizes[{}]", expr.value);
    case Op::variable:
      return fmt::format("cnc_tag[{}]", expr.value);
    case Op::add:
      return joined(" + ");
    case Op::subtract:
      return joined(" - ");
    case Op::min:
      return "cnc_min" + joined(", ");
    case Op::max:
      return "cnc_max" + joined(", ");
    case Op::scale:
      return fmt::format("({} * {})", expr.value, operands[0]);
    case Op::floor_div:
      return fmt::format("cnc::floor_div({}, {})", operands[0], expr.value);
    case Op::floor_mod:
      return fmt::format("cnc::floor_mod({}, {})", operands[0], expr.value);
    case Op::less_equal:
      return joined(" <= ");
    case Op::equal:
      return joined(" == ");
    case Op::all:
      return operands.empty() ? "true" : joined(" && ");
    case Op::any:
      return operands.empty() ? "false" : joined(" || ");
    case Op::negation:
      break;
  }
  return "!" + operands[0];
}

// All that mentions none of the user's C++ comes before it, out of reach of the user's macros.
class UntiledWriter {
 public:
  // `macros` are those of the whole file's `cpp` blocks.
  UntiledWriter(const poly::Lowered& lowered, const Lines& macros)
      : lowered_(lowered), model_(lowered.model()), graph_(model_.graph()), macros_(macros) {}

  // What comes before the `cpp` blocks, and what comes after them and defines `program`.
  struct Parts {
    std::string indexing;
    std::string code;
  };

  Parts parts(bool is_nested) {
    Parts result;
    Lines nested_graphs;
    for (const poly::Lowered& nested : lowered_.nested()) {
      const std::string& name = graph_.nested[nested_graphs.size()].cpp_namespace;
      const Parts inner = UntiledWriter(nested, macros_).parts(/*is_nested=*/true);
      result.indexing += fmt::format("\nnamespace {} {{{}}}\n", name, inner.indexing);
      result.code += fmt::format("{}\nnamespace {} {{{}}}{}\n", for_macros("#pragma push_macro(\"{}\")"), name,
                                 inner.code, for_macros("#pragma pop_macro(\"{}\")"));
      nested_graphs.push_back(name + "::cnc_graph()");
    }
    CodeWriter ahead("<untiled program>");
    write_combiners(ahead, graph_);
    const std::string derive = is_nested ? "nullptr" : write_derivations(ahead, graph_);

    Lines steps;
    Lines inputs;
    Lines outputs;
    for (int step = 0; step < std::ssize(graph_.steps); ++step) steps.push_back(step_entry(step));
    for (const ir::Array& input : graph_.inputs)
      inputs.push_back(access_entry({input.reference}, input.reference.item));
    for (const ir::Array& output : graph_.outputs) {
      outputs.push_back(read_entry({output.name, {{output.reference}}, output.fallback}, ir::Step{}));
    }
    result.indexing += indexing_;
    result.code +=
        fmt::format(skeleton, fmt::arg("ahead", ahead.text()), fmt::arg("types", type_aliases()),
                    fmt::arg("bodies", bodies_ + for_macros("#undef {}")), fmt::arg("sizes", graph_.sizes.size()),
                    fmt::arg("items", fmt::join(item_entries(), ",\n")), fmt::arg("steps", fmt::join(steps, ",\n")),
                    fmt::arg("inputs", fmt::join(inputs, ",\n")), fmt::arg("outputs", fmt::join(outputs, ",\n")),
                    fmt::arg("nested", fmt::join(nested_graphs, ", ")), fmt::arg("is_nested", is_nested),
                    fmt::arg("item_types", element_types("cnc_item", graph_.items.size())),
                    fmt::arg("value_types", element_types("cnc_parameter", graph_.typed_parameters.size())),
                    fmt::arg("signature", string_literal(signature_json(graph_))),
                    fmt::arg("callers_signature", string_literal(callers_signature_json(graph_))),
                    fmt::arg("derive", derive), fmt::arg("segment", graph_.stop ? "&cnc_segment" : "nullptr"));
    return result;
  }

 private:
  static constexpr std::string_view skeleton = R"(
{ahead}{types}{bodies}
#line 1 "<untiled program>"
static cnc::untiled::Graph cnc_graph() {{
  return {{{sizes},
{{{items}}},
{{{steps}}},
{{{inputs}}},
{{{outputs}}},
{{{nested}}}, {is_nested}}};
}}

static void cnc_run(const cnc::Arguments& cnc_arguments) {{ cnc::untiled::run(cnc_graph(), cnc_arguments); }}

static const std::vector<cnc::ElementType> cnc_item_types{{{item_types}}};
static const std::vector<cnc::ElementType> cnc_value_types{{{value_types}}};
static const cnc::Program cnc_segment{{.signature = {signature}, .item_types = cnc_item_types,
    .value_types = cnc_value_types, .run_untiled = cnc_run}};
static const cnc::Program cnc_program{{.signature = {callers_signature}, .item_types = cnc_item_types,
    .value_types = cnc_value_types, .run_untiled = cnc_run, .derive = {derive}, .segment = {segment}}};
)";

  [[nodiscard]] std::string for_macros(std::string_view line) const {
    std::string text;
    for (const std::string& macro : macros_) text += "\n" + fmt::format(fmt::runtime(line), macro);
    return text;
  }

  static std::string element_types(std::string_view alias, std::size_t count) {
    Lines types;
    while (types.size() < count) types.push_back(fmt::format("cnc::element_type<{}_{}>()", alias, types.size()));
    return fmt::format("{}", fmt::join(types, ", "));
  }

  [[nodiscard]] std::string type_aliases() const {
    std::string text;
    const auto alias = [&](const std::string& name, const ir::Code& type) {
      text += fmt::format("\nusing {} ={};", name, untiled_code(type));
    };
    for (std::size_t i = 0; i < graph_.items.size(); ++i) alias(fmt::format("cnc_item_{}", i), graph_.items[i].type);
    for (std::size_t i = 0; i < graph_.typed_parameters.size(); ++i) {
      alias(fmt::format("cnc_parameter_{}", i), graph_.typed_parameters[i].type);
    }
    for (std::size_t scope = 0; scope < graph_.scopes.size(); ++scope) {
      for (const ir::Scope::Typed& typed : graph_.scopes[scope].typed) {
        alias(fmt::format("cnc_type_{}_{}", scope, typed.name), typed.type);
      }
    }
    return text;
  }

  [[nodiscard]] Lines item_entries() const {
    constexpr std::array reductions = {"none", "sum", "product", "min", "max"};
    Lines entries;
    for (const ir::Item& item : graph_.items) {
      if (item.combiner) {
        entries.push_back(fmt::format("cnc::untiled::custom_item<{}>({}, {})",
                                      custom_reduction(static_cast<int>(entries.size())), item.dimensions,
                                      string_literal(item.name)));
        continue;
      }
      entries.push_back(fmt::format("cnc::untiled::item<cnc_item_{}, cnc::untiled::Reduction::{}>({})", entries.size(),
                                    reductions.at(static_cast<std::size_t>(item.reduction)), item.dimensions));
    }
    return entries;
  }

  std::string new_name(std::string_view kind) { return fmt::format("cnc_{}_{}", kind, names_++); }

  static unsigned ranged_keys(const ir::Reference& reference) {
    unsigned mask = 0;
    for (std::size_t k = 0; k < reference.keys.size(); ++k) mask |= reference.keys[k].last ? 1U << k : 0U;
    return mask;
  }

  std::string access_entry(const ir::Choice& choice, int target_item) {
    const std::string name = new_name("locate");
    indexing_ += fmt::format(
        "\nstatic bool {}([[maybe_unused]] const cnc::Index* cnc_sizes, [[maybe_unused]] const cnc::Index* cnc_tag,\n"
        "    [[maybe_unused]] cnc::untiled::IndexBox& cnc_block) {{\n",
        name);
    const ir::Reference& reference = choice.reference;
    for (std::size_t k = 0; k < reference.keys.size(); ++k) {
      const ir::Key& key = reference.keys[k];
      indexing_ += fmt::format("  cnc_block.first[{0}] = {1};\n  cnc_block.last[{0}] = {2};\n", k,
                               untiled_value(key.first), untiled_value(key.last.value_or(key.first)));
      if (!key.border) continue;
      indexing_ +=
          fmt::format("  cnc_block.borders[{}] = {{cnc::untiled::Border::Kind::{}, {}, {}}};\n", k,
                      ir::keyword(key.border->kind), untiled_value(key.border->first), untiled_value(key.border->last));
    }
    indexing_ += fmt::format("  return {};\n}}\n", untiled_value(choice.condition.value_or(ir::Expr::always())));
    return fmt::format("{{{0}, {1}, {2}, {3}, cnc::untiled::convert<cnc_item_{0}, cnc_item_{4}>}}", reference.item,
                       ranged_keys(reference), choice.condition.has_value(), name, target_item);
  }

  // A name that the user's C++ sees, and its declaration.
  using Visible = std::vector<std::pair<std::string, std::string>>;

  [[nodiscard]] Visible values_of(const ir::Step& step) const {
    Visible visible;
    const ir::Scope& scope = graph_.scopes[step.scope];
    for (const auto& [name, value] : scope.integers) {
      const bool is_constant = value.op == ir::Expr::Op::constant;
      visible.emplace_back(name, fmt::format("{} cnc::Index {} = {}", is_constant ? "static constexpr" : "const", name,
                                             untiled_value(value)));
    }
    for (const auto& [name, type] : scope.aliases)
      visible.emplace_back(name, fmt::format("typedef {} {}", type.text, name));
    if (scope.sees_host) visible.emplace_back("cnc_host", "void* const cnc_host = cnc_arguments.host");
    for (const auto& [name, type, parameter, literal] : scope.typed) {
      const std::string value =
          parameter ? fmt::format("*static_cast<const cnc_parameter_{0}*>(cnc_arguments.values[{0}])", *parameter)
                    : literal;
      visible.emplace_back(name,
                           fmt::format("const auto {0} = static_cast<cnc_type_{1}_{0}>({2})", name, step.scope, value));
    }
    for (std::size_t i = 0; i < step.variables.size(); ++i) {
      visible.emplace_back(step.variables[i], fmt::format("const cnc::Index {} = cnc_tag[{}]", step.variables[i], i));
    }
    return visible;
  }

  // Any of the visible names may also be a macro of a header.
  std::string user_function(std::string_view last_parameter, const Visible& visible, const std::string& statements) {
    std::string name = new_name("code");
    for (const auto& entry : visible) bodies_ += fmt::format("\n#pragma push_macro(\"{0}\")\n#undef {0}", entry.first);
    bodies_ += fmt::format(
        "\nstatic void {}(const cnc::Arguments& cnc_arguments, [[maybe_unused]] const cnc::Index* cnc_tag, {}) {{\n"
        "  [[maybe_unused]] const cnc::Index* const cnc_sizes = cnc_arguments.sizes;\n",
        name, last_parameter);
    for (const auto& entry : visible) bodies_ += fmt::format("  [[maybe_unused]] {};\n", entry.second);
    bodies_ += fmt::format("  {{{}}}\n}}", statements);
    for (const auto& entry : visible) bodies_ += fmt::format("\n#pragma pop_macro(\"{}\")", entry.first);
    return name;
  }

  std::string read_entry(const ir::Read& read, const ir::Step& step) {
    const int item = read.choices[0].reference.item;
    Lines choices;
    for (const ir::Choice& choice : read.choices) choices.push_back(access_entry(choice, item));
    std::string fallback = "nullptr";
    if (read.fallback) {
      const std::string code = untiled_code(read.fallback->code);
      const std::string value =
          read.fallback->is_list ? "{" + code + "}" : fmt::format("(cnc::converted<cnc_item_{}>({}))", item, code);
      fallback =
          user_function("void* cnc_cell", values_of(step), fmt::format("new (cnc_cell) cnc_item_{}{};", item, value));
    }
    return fmt::format("{{{{{}}}, {}}}", fmt::join(choices, ", "), fallback);
  }

  static std::string binding(const std::string& name, const ir::Reference& reference, bool is_read,
                             std::size_t number) {
    const std::string type = fmt::format("{}cnc_item_{}", is_read ? "const " : "", reference.item);
    const int axes = std::popcount(ranged_keys(reference));
    if (axes == 0) return fmt::format("{0}& {1} = *static_cast<{0}*>(cnc_bindings[{2}].data)", type, name, number);
    return fmt::format("const cnc::untiled::View<{0}, {1}> {2}(cnc_bindings[{3}], \"{2}\")", type, axes, name, number);
  }

  std::string tag_lister(int number) {
    const ir::Step& step = graph_.steps[number];
    std::string loops;
    const isl::ctx isl = model_.context().ctx();
    poly::within_budget(isl, poly::step_budget, step, [&] {
      const isl::map order =
          poly::call(isl_map_set_tuple_name, model_.step(number).domain.identity(), isl_dim_in, "cnc_add");
      loops = isl::ast_build::from_context(model_.context()).node_from_schedule_map(order).to_C_str();
    });
    for (std::size_t at = loops.find("(int c"); at != std::string::npos; at = loops.find("(int c", at)) {
      loops.replace(at + 1, 3, "cnc::Index");
    }

    std::string name = new_name("tags");
    indexing_ += fmt::format(
        "\nstatic void {}([[maybe_unused]] const cnc::Index* cnc_sizes, cnc::untiled::TagSink& cnc_sink) {{\n"
        "  [[maybe_unused]] const auto min = cnc_min, max = cnc_max;\n"
        "  [[maybe_unused]] const auto floord = cnc::floor_div;\n"
        "  [[maybe_unused]] const auto cnc_add = [&](auto... values) {{\n"
        "    const cnc::Index tag[] = {{values..., 0}};\n"
        "    cnc_sink.add(tag);\n"
        "  }};\n",
        name);
    for (std::size_t i = 0; i < graph_.sizes.size(); ++i) {
      indexing_ +=
          fmt::format("  [[maybe_unused]] const cnc::Index {} = cnc_sizes[{}];\n", poly::size_name(graph_.sizes[i]), i);
    }
    indexing_ += loops + "}\n";
    return name;
  }

  std::string step_entry(int number) {
    const ir::Step& step = graph_.steps[number];
    Visible visible = values_of(step);
    Lines reads;
    Lines writes;
    for (const ir::Read& read : step.reads) {
      visible.emplace_back(read.name, binding(read.name, read.choices[0].reference, true, reads.size()));
      reads.push_back(read_entry(read, step));
    }
    for (const ir::Write& write : step.writes) {
      visible.emplace_back(write.name, binding(write.name, write.reference, false, reads.size() + writes.size()));
      writes.push_back(access_entry({write.reference, write.condition}, write.reference.item));
    }
    const std::string tags = tag_lister(number);
    const std::string body =
        user_function("const cnc::untiled::Binding* cnc_bindings", visible, untiled_code(step.body));
    return fmt::format("{{\"{}\", {}, {},\n  {{{}}},\n  {{{}}}, {}}}", step.name, step.variables.size(), tags,
                       fmt::join(reads, ",\n   "), fmt::join(writes, ",\n   "), body);
  }

  const poly::Lowered& lowered_;
  const poly::Model& model_;
  const ir::Graph& graph_;
  const Lines& macros_;
  std::string indexing_;
  std::string bodies_;
  int names_ = 0;
};

}  // namespace

std::string untiled_program(const poly::Lowered& lowered) {
  const ir::Graph& graph = lowered.model().graph();
  std::string headers;
  std::string preamble;
  for (const std::string& header : further_headers(graph)) headers += fmt::format("#include <{}>\n", header);
  for (const ir::Code& block : graph.preamble) preamble += untiled_code(block);
  const Lines macros = defined_macros(graph);
  const UntiledWriter::Parts parts = UntiledWriter(lowered, macros).parts(/*is_nested=*/false);
  return fmt::format(R"(// Generated by cncc: runs the steps one at a time.
#include <algorithm>
#include <array>
#include <cmath>
#include <complex>
#include <cstdint>
#include <limits>
#include <stdexcept>

#include <cnc/untiled.hpp>
{}
inline cnc::Index cnc_min(cnc::Index a, cnc::Index b) {{ return a < b ? a : b; }}
inline cnc::Index cnc_max(cnc::Index a, cnc::Index b) {{ return a < b ? b : a; }}
{}{}
#pragma GCC diagnostic ignored "-Wnarrowing"{}
int main(int cnc_count, char** cnc_words) {{ return cnc::run_main(cnc_program, cnc_count, cnc_words); }}
)",
                     headers, parts.indexing, preamble, parts.code);
}

}  // namespace cncc::emit
