#include "ir/print.hpp"

#include <fmt/format.h>

#include <array>

namespace cncc::ir {
namespace {

// How tightly an expression binds.
enum class Binding { disjunction, conjunction, comparison, sum, product, atom };

class Printer {
 public:
  Printer(const Graph& graph, std::span<const std::string> variables) : graph_(graph), variables_(variables) {}

  [[nodiscard]] std::string text(const Expr& expr, Binding context = Binding::disjunction) const {
    const auto [result, binding] = bare(expr);
    return binding < context ? "(" + result + ")" : result;
  }

  [[nodiscard]] std::string list(const std::vector<Expr>& all, std::string_view separator = ", ",
                                 Binding context = Binding::disjunction) const {
    std::string result;
    for (const Expr& expr : all) result += fmt::format("{}{}", result.empty() ? "" : separator, text(expr, context));
    return result;
  }

  [[nodiscard]] std::string text(const Reference& reference, std::string_view binding = {}) const {
    std::string result =
        fmt::format("[{}{}{}", binding, binding.empty() ? "" : " @ ", graph_.items[reference.item].name);
    for (const Key& key : reference.keys) {
      result += (&key == reference.keys.data() ? " : " : ", ") + text(key.first);
      if (key.last) result += ".." + text(*key.last);
    }
    return result + "]";
  }

  [[nodiscard]] std::string text(const Read& read) const {
    std::string result;
    for (const Choice& choice : read.choices) {
      result += result.empty() ? text(choice.reference, read.name) : " else " + text(choice.reference);
      if (choice.condition) result += " if " + text(*choice.condition);
    }
    return result + text(read.fallback);
  }

  static std::string text(const std::optional<Value>& fallback) {
    if (!fallback) return {};
    return " else " + (fallback->braced ? "{" + fallback->code.text + "}" : fallback->code.text);
  }

 private:
  [[nodiscard]] std::pair<std::string, Binding> bare(const Expr& expr) const {
    const auto operand = [&](int position, Binding context) { return text(expr.operands[position], context); };
    switch (expr.op) {
      case Expr::Op::constant:
        return {std::to_string(expr.value), expr.value < 0 ? Binding::product : Binding::atom};
      case Expr::Op::size:
        return {graph_.sizes[expr.value].name, Binding::atom};
      case Expr::Op::variable:
        return {expr.value < std::ssize(variables_) ? variables_[expr.value] : fmt::format("i{}", expr.value),
                Binding::atom};
      case Expr::Op::add:
        return {operand(0, Binding::sum) + "+" + operand(1, Binding::product), Binding::sum};
      case Expr::Op::subtract:
        return {operand(0, Binding::sum) + "-" + operand(1, Binding::product), Binding::sum};
      case Expr::Op::min:
        return {fmt::format("min({})", list(expr.operands)), Binding::atom};
      case Expr::Op::max:
        return {fmt::format("max({})", list(expr.operands)), Binding::atom};
      case Expr::Op::scale:
        return {(expr.value == -1 ? "-" : fmt::format("{}*", expr.value)) + operand(0, Binding::atom),
                Binding::product};
      case Expr::Op::floor_div:
        return {fmt::format("{}/{}", operand(0, Binding::product), expr.value), Binding::product};
      case Expr::Op::floor_mod:
        return {fmt::format("{}%{}", operand(0, Binding::product), expr.value), Binding::product};
      case Expr::Op::less_equal:
        return {list(expr.operands, " <= "), Binding::comparison};
      case Expr::Op::equal:
        return {list(expr.operands, " == "), Binding::comparison};
      case Expr::Op::all:
        return {expr.operands.empty() ? "true" : list(expr.operands, " and ", Binding::conjunction),
                Binding::conjunction};
      case Expr::Op::any:
        return {expr.operands.empty() ? "false" : list(expr.operands, " or "), Binding::disjunction};
      case Expr::Op::negation:
        break;
    }
    return {"not " + operand(0, Binding::atom), Binding::comparison};
  }

  const Graph& graph_;
  std::span<const std::string> variables_;
};

std::string variable_list(const std::vector<std::string>& variables) {
  return variables.empty() ? "" : fmt::format(" : {}", fmt::join(variables, ", "));
}

std::string derivation_text(const Graph& graph, const Derivation& derivation) {
  const std::string& code = derivation.code.text;
  if (derivation.kind == Derivation::Kind::check)
    return fmt::format("require {{{}}} \"{}\";\n", code, derivation.message);
  if (derivation.kind == Derivation::Kind::size)
    return fmt::format("let {} = {{{}}};\n", graph.sizes[derivation.target].name, code);
  const TypedParameter& value = graph.typed_parameters[derivation.target];
  return fmt::format("let {} {} = {{{}}};\n", value.type.text, value.name, code);
}

std::string item_text(const Graph& graph, const Item& item) {
  constexpr std::array reductions = {"", " reduce +", " reduce *", " reduce min", " reduce max", " reduce "};
  std::string reduction = reductions.at(static_cast<std::size_t>(item.reduction));
  if (item.combiner)
    reduction += fmt::format("{} from {{{}}}", item.combiner->function.text, item.combiner->identity.code.text);
  std::vector<std::string> indices;
  while (std::ssize(indices) < item.dimensions) indices.push_back(fmt::format("i{}", indices.size()));
  for (std::size_t index = 0; index < item.borders.size(); ++index) {
    if (const std::optional<Border>& border = item.borders[index]) {
      indices[index] += fmt::format(" {} {}..{}", keyword(border->kind), to_string(graph, border->first),
                                    to_string(graph, border->last));
    }
  }
  return fmt::format("[{} {}{}]{};\n", item.type.text, item.name, variable_list(indices), reduction);
}

std::string declarations_text(const Graph& graph) {
  const Printer printer(graph, {});
  std::string result;
  for (const Size& size : graph.sizes) {
    if (size.is_derived) continue;
    result +=
        fmt::format("param {}{};\n", size.name, size.default_value ? fmt::format(" = {}", *size.default_value) : "");
  }
  for (const TypedParameter& parameter : graph.typed_parameters) {
    if (parameter.is_derived) continue;
    result += fmt::format("param {} {}{};\n", parameter.type.text, parameter.name,
                          parameter.default_value ? " = " + *parameter.default_value : "");
  }
  for (const Requirement& requirement : graph.requirements) {
    result += fmt::format("require {};\n", printer.text(requirement.condition));
  }
  for (const Derivation& derivation : graph.derivations) result += derivation_text(graph, derivation);
  for (const Code& code : graph.preamble) result += fmt::format("cpp {{{}}}\n", code.text);
  for (const std::string& link : graph.links) result += fmt::format("link \"{}\";\n", link);
  for (const Item& item : graph.items) result += item_text(graph, item);
  for (const Array& input : graph.inputs) {
    result += fmt::format("env -> {};\n", printer.text(input.reference, input.name));
  }
  for (const Array& output : graph.outputs) {
    result +=
        fmt::format("env <- {}{};\n", printer.text(output.reference, output.name), Printer::text(output.fallback));
  }
  return result;
}

std::string step_text(const Graph& graph, const Step& step) {
  const Printer printer(graph, step.variables);
  std::string result =
      fmt::format("\n({}{}) where {}", step.name, variable_list(step.variables), printer.text(step.domain));
  for (const Read& read : step.reads)
    result += (&read == step.reads.data() ? "\n  <- " : ",\n     ") + printer.text(read);
  for (const Write& write : step.writes) {
    result += (&write == step.writes.data() ? "\n  -> " : ",\n     ") + printer.text(write.reference, write.name);
    if (write.condition != Expr::always()) result += " if " + printer.text(write.condition);
  }
  return result + fmt::format("\n  {{{}}}\n", step.body.text);
}

std::string coarse_text(const Graph& graph, const CoarseStep& coarse) {
  const Printer printer(graph, coarse.bounds);
  std::vector<std::string> spans;
  for (std::size_t bound = 0; bound < coarse.bounds.size(); bound += 2) {
    spans.push_back(coarse.bounds[bound] + "..<" + coarse.bounds[bound + 1]);
  }
  std::string reads;
  std::string writes;
  for (const CoarseStep::Block& block : coarse.blocks) {
    std::string& list = block.target ? writes : reads;
    list += (list.empty() ? "" : ",\n     ") + printer.text(block.own(), block.name);
    if (block.target && block.source) list += " from " + printer.text(*block.source);
    list += Printer::text(block.fallback);
  }
  return fmt::format("\ncoarse ({}{}){}{}{}\n  -> {}\n  {{{}}}\n", graph.steps[coarse.step].name, variable_list(spans),
                     coarse.on_gpu ? " on gpu" : "",
                     coarse.condition == Expr::always() ? "" : " where " + printer.text(coarse.condition),
                     reads.empty() ? "" : "\n  <- " + reads, writes, coarse.body.text);
}

std::string directives_text(const Graph& graph) {
  std::string result;
  for (const TileDirective& tile : graph.tiles) {
    const Printer printer(graph, graph.steps[tile.step].variables);
    result += fmt::format("tile ({}){}{}{}{};\n", graph.steps[tile.step].name, tile.axes.empty() ? "" : " along ",
                          printer.list(tile.axes), tile.sizes.empty() ? "" : " size ", printer.list(tile.sizes));
  }
  for (const PlaceDirective& place : graph.places) {
    std::vector<std::string> axes;
    for (const PlaceDirective::Axis& axis : place.axes) {
      if (axis.kind == cnc::Distribution::Kind::cyclic) {
        axes.push_back(fmt::format("cyclic({})", to_string(graph, axis.run)));
      } else {
        axes.emplace_back(axis.kind == cnc::Distribution::Kind::block ? "block" : "*");
      }
    }
    result += fmt::format("place ({}) by {};\n", graph.steps[place.step].name, fmt::join(axes, ", "));
  }
  return result;
}

}  // namespace

std::string to_string(const Graph& graph) {
  std::string result = declarations_text(graph);
  for (const Step& step : graph.steps) result += step_text(graph, step);
  for (const CoarseStep& coarse : graph.coarse_steps) result += coarse_text(graph, coarse);
  result += directives_text(graph);
  for (const Nested& nested : graph.nested)
    result += fmt::format("\n// {}\n{}", nested.cpp_namespace, to_string(*nested.graph));
  return result;
}

std::string_view keyword(Border::Kind kind) {
  constexpr std::array words = {"wrap", "clamp", "mirror"};
  return words.at(static_cast<std::size_t>(kind));
}

std::string to_string(const Graph& graph, const Expr& expr, std::span<const std::string> variables) {
  return Printer(graph, variables).text(expr);
}

std::string to_string(const Graph& graph, const Reference& reference, std::span<const std::string> variables) {
  return Printer(graph, variables).text(reference);
}

}  // namespace cncc::ir
