#include "emit/ahead.hpp"

#include <algorithm>

#include "ir/expressions.hpp"
#include "syntax/cpp_text.hpp"

namespace cncc::emit {
namespace {

ExprPrinter size_printer(const ir::Graph& graph) {
  ExprPrinter print;
  while (print.sizes.size() < graph.sizes.size())
    print.sizes.push_back(fmt::format("cnc_sizes[{}]", print.sizes.size()));
  return print;
}

// Declares the scope's names around what `write` writes. Any of them may be a macro elsewhere.
void in_scope(CodeWriter& out, const ir::Graph& graph, int number, bool sees_parameters,
              const std::function<void()>& write) {
  const ir::Scope& scope = graph.scopes[number];
  std::vector<std::string> names;
  const auto declare = [&](const std::string& name, const std::string& declaration) {
    out.line("#pragma push_macro(\"{}\")", names.emplace_back(name));
    out.line("#undef {}", name);
    out.line("{};", declaration);
  };
  for (const auto& [name, value] : scope.integers) {
    if (!sees_parameters && !ir::is_constant(value)) continue;
    declare(name, fmt::format("[[maybe_unused]] {} std::int64_t {} = {}",
                              ir::is_constant(value) ? "constexpr" : "const", name, size_printer(graph)(value)));
  }
  for (const auto& [name, type] : scope.aliases) declare(name, fmt::format("using {} = {}", name, type.text));
  for (const auto& [name, type, parameter, literal] : sees_parameters ? scope.typed : std::vector<ir::Scope::Typed>{}) {
    const std::string value =
        parameter ? fmt::format("*static_cast<cnc_Typed{0}*>(cnc_values[{0}])", *parameter) : literal;
    declare(name, fmt::format("[[maybe_unused]] const auto {} = static_cast<{}>({})", name, type.text, value));
  }
  write();
  for (const std::string& name : names) out.line("#pragma pop_macro(\"{}\")", name);
}

void write_around(CodeWriter& out, const std::string& before, const ir::Code& code, const std::string& after) {
  out.line("{}", before);
  out.user_code(code);
  out.line("{}", after);
}

void write_named_type(CodeWriter& out, const std::string& alias, ir::Code type) {
  type.text = fmt::format("using {} = std::remove_cv_t<{}>;", alias, type.text);
  type.column = 1;
  out.user_code(type);
}

void write_derivation(CodeWriter& out, const ir::Graph& graph, const ir::Derivation& derivation) {
  const ir::Code& code = derivation.code;
  const int target = derivation.target;
  if (derivation.kind == ir::Derivation::Kind::check) {
    write_around(out, "if (!(", code, fmt::format(")) cnc::refuse({});", string_literal(derivation.message)));
  } else if (derivation.kind == ir::Derivation::Kind::size) {
    write_around(
        out, fmt::format("cnc_sizes[{}] = cnc::derived_size({}, (", target, string_literal(graph.sizes[target].name)),
        code, "));");
  } else if (syntax::is_initialiser_list(code.text)) {
    write_around(out, fmt::format("cnc::store_derived(cnc_values[{0}], cnc_Typed{0}{{", target), code, "});");
  } else {
    write_around(out, fmt::format("cnc::store_derived(cnc_values[{0}], cnc::converted<cnc_Typed{0}>(", target), code,
                 "));");
  }
}

}  // namespace

std::vector<std::string> further_headers(const ir::Graph& graph) {
  if (!graph.nested.empty()) return {"cnc/derived.hpp", "cnc/nested.hpp"};
  const auto has_combiner = [](const ir::Item& item) { return item.combiner.has_value(); };
  if (!graph.derivations.empty() || std::ranges::any_of(graph.items, has_combiner)) return {"cnc/derived.hpp"};
  return {};
}

std::string custom_reduction(int item) { return fmt::format("cnc_Reduction{}", item); }

void write_combiners(CodeWriter& out, const ir::Graph& graph) {
  for (int item = 0; item < std::ssize(graph.items); ++item) {
    const std::optional<ir::Combiner>& combiner = graph.items[item].combiner;
    if (!combiner) continue;
    const std::string type = fmt::format("cnc_Reduced{}", item);
    const ir::Value& identity = combiner->identity;
    out.blank();
    write_named_type(out, type, graph.items[item].type);
    out.open("inline {} cnc_identity{}()", type, item);
    in_scope(out, graph, combiner->scope, false, [&] {
      write_around(out, identity.is_list ? "return " + type + "{" : "return cnc::converted<" + type + ">(",
                   identity.code, identity.is_list ? "};" : ");");
    });
    out.close();
    out.open("[[gnu::always_inline]] inline {0} cnc_combine{1}(const {0}& cnc_a, const {0}& cnc_b)", type, item);
    in_scope(out, graph, combiner->scope, false, [&] {
      ir::Code call = combiner->function;
      call.text += "(cnc_a, cnc_b);";
      write_around(out, "return", call, "");
    });
    out.close();
    out.line("using {0} = cnc::Custom<{1}, cnc_identity{2}, cnc_combine{2}>;", custom_reduction(item), type, item);
  }
}

std::string write_derivations(CodeWriter& out, const ir::Graph& graph) {
  if (graph.derivations.empty()) return "nullptr";
  out.blank();
  for (std::size_t value = 0; value < graph.typed_parameters.size(); ++value)
    write_named_type(out, fmt::format("cnc_Typed{}", value), graph.typed_parameters[value].type);
  out.open("void cnc_derive([[maybe_unused]] cnc::Index* cnc_sizes, [[maybe_unused]] void* const* cnc_values)");
  for (const ir::Derivation& derivation : graph.derivations) {
    out.open("if ({})", size_printer(graph)(derivation.guard));
    in_scope(out, graph, derivation.scope, true, [&] { write_derivation(out, graph, derivation); });
    out.close();
  }
  out.close();
  return "cnc_derive";
}

}  // namespace cncc::emit
