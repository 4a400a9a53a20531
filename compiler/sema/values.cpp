#include "sema/values.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <stdexcept>

#include "ir/expressions.hpp"
#include "support/limits.hpp"
#include "syntax/cpp_text.hpp"

namespace cncc::sema {
namespace {

using ExpressionKind = syntax::Expression::Kind;

// Leaves an expression whose error has been reported.
struct Abandoned : std::exception {};

void collect_names(const syntax::Expression& expression, std::vector<syntax::Text>& names) {
  if (expression.kind == ExpressionKind::name) names.push_back({expression.text, expression.range});
  for (const syntax::Expression& operand : expression.operands) collect_names(operand, names);
}

ir::Expr compare(const ir::Expr& a, const std::string& relation, const ir::Expr& b) {
  if (relation == "==") return ir::equal(a, b);
  if (relation == "!=") return ir::negation(ir::equal(a, b));
  if (relation == "<=") return ir::less_equal(a, b);
  if (relation == ">=") return ir::less_equal(b, a);
  if (relation == ">") return compare(b, "<", a);
  const ir::Expr one = ir::Expr::constant(1);
  return ir::is_constant(a) ? ir::less_equal(ir::add(a, one), b) : ir::less_equal(a, ir::subtract(b, one));
}

}  // namespace

Values::Values(const syntax::File& file, const Sources& sources, Diagnostics& diagnostics)
    : file_(file),
      sources_(sources),
      diagnostics_(diagnostics),
      names_("parameter or constant", file.lost_names, diagnostics),
      data_(file) {}

void Values::declare(ir::Graph& graph, const Settings& settings) {
  graph.scopes.emplace_back();
  for (const syntax::Parameter& parameter : file_.parameters) {
    if (parameter.type) {
      add_symbol(parameter.name, {.is_typed = true});
    } else {
      declare_size(parameter, graph);
    }
  }
  for (const syntax::Derived& derived : file_.derived) {
    if (derived.type) {
      add_symbol(derived.name, {.is_typed = true});
    } else {
      declare_derived(derived, graph);
    }
  }
  for (const syntax::Alias& alias : file_.aliases) add_symbol(alias.name, {.is_type = true});
  for (const syntax::Constant& constant : file_.constants) {
    if (const auto set = settings.constants.find(constant.name.text); set != settings.constants.end()) {
      add_symbol(constant.name, {.value = ir::Expr::constant(set->second), .constant = &constant});
    } else {
      add_symbol(constant.name, {.constant = &constant, .state = Symbol::State::waiting});
    }
  }
  for (Symbol& symbol : symbols_) {
    if (symbol.constant == nullptr) continue;
    evaluate_constant(symbol, 0);
    if (!symbol.value) continue;
    graph.scopes[0].integers.push_back({symbol.constant->name.text, *symbol.value});
    if (ir::is_constant(*symbol.value)) constants_[symbol.constant->name.text] = symbol.value->value;
  }
  aliases_.insert(settings.types.begin(), settings.types.end());
  for (const syntax::Alias& alias : file_.aliases) {
    std::vector<std::string> waiting;
    resolve_alias(alias, waiting);
    graph.scopes[0].aliases.push_back({alias.name.text, code({aliases_[alias.name.text], alias.type.range})});
  }
  for (const syntax::Parameter& parameter : file_.parameters) {
    if (parameter.type) declare_typed(parameter, *parameter.type, graph);
  }
  for (const syntax::Derived& derived : file_.derived) {
    if (derived.type) declare_derived(derived, graph);
  }
}

bool Values::is_value(const std::string& name) {
  const std::optional<int> number = names_.declaration(name) ? names_.find({name, {}}) : std::nullopt;
  return number && !symbols_[*number].is_type;
}

void Values::check_room_for_size(const syntax::Text& name, const ir::Graph& graph) {
  if (graph.sizes.size() != limits::sizes) return;
  diagnostics_.report(Code::limit, name.range, fmt::format("a graph has at most {} sizes", limits::sizes));
}

void Values::declare_derived(const syntax::Derived& derived, ir::Graph& graph) {
  if (derived.type) {
    declare_typed({derived.name}, *derived.type, graph);
    graph.typed_parameters.back().is_derived = true;
  } else {
    declare_size({derived.name}, graph);
    graph.sizes.back().is_derived = true;
  }
}

void Values::resolve_alias(const syntax::Alias& alias, std::vector<std::string>& waiting) {
  const auto& [name, range] = alias.name;
  if (aliases_.contains(name)) return;
  const auto refuse = [&](Code fault, const std::string& message) {
    diagnostics_.report(fault, alias.name.range, message);
    aliases_[alias.name.text] = "int";
  };
  if (std::ranges::count(waiting, name) > 0) {
    refuse(Code::bad_constant, fmt::format("the type '{}' depends on itself", name));
  } else if (waiting.size() > limits::nesting) {
    refuse(Code::limit, fmt::format("more than {} types wait for later ones", limits::nesting));
  } else {
    waiting.push_back(name);
    for (const std::string_view token : syntax::unqualified_tokens(alias.type.text)) {
      const auto other = std::ranges::find(
          file_.aliases, token, [](const syntax::Alias& each) -> std::string_view { return each.name.text; });
      if (other != file_.aliases.end()) resolve_alias(*other, waiting);
    }
    waiting.pop_back();
    // Types put into types could double their text each time.
    if (aliases_.emplace(name, type(alias.type).text).first->second.size() > 16 * limits::expression_terms)
      refuse(Code::limit, fmt::format("the type '{}' is too long when it is written out", name));
  }
}

void Values::add_symbol(const syntax::Text& name, Symbol symbol) {
  check_cpp_name(name, diagnostics_);
  if (names_.declare(name, static_cast<int>(symbols_.size()))) symbols_.push_back(std::move(symbol));
}

void Values::declare_size(const syntax::Parameter& parameter, ir::Graph& graph) {
  const syntax::Text& name = parameter.name;
  check_room_for_size(name, graph);
  std::optional<ir::Index> default_value;
  if (parameter.default_value) {
    const auto& [text, range] = parameter.default_value->text;
    if (parameter.default_value->kind == syntax::Value::Kind::number && text[0] != '-') {
      default_value = syntax::integer_value(std::string_view(text).substr(text[0] == '+' ? 1 : 0));
    }
    if (!default_value) {
      diagnostics_.report(Code::bad_constant, range,
                          fmt::format("a size is a 64-bit integer, 0 or more, and '{}' is not", text),
                          fmt::format("a parameter that is no size has a type: param double {} = ...;", name.text));
    }
  }
  const ir::Expr value = ir::size(static_cast<int>(graph.sizes.size()));
  add_symbol(name, {.value = value});
  graph.sizes.push_back({name.text, default_value, name.range});
  graph.scopes[0].integers.push_back({name.text, value});
}

void Values::declare_typed(const syntax::Parameter& parameter, const syntax::Text& type_text, ir::Graph& graph) {
  std::optional<std::string> default_value;
  if (parameter.default_value) {
    const auto& [text, range] = parameter.default_value->text;
    default_value = text;
    if (parameter.default_value->kind == syntax::Value::Kind::name && text != "true" && text != "false") {
      diagnostics_.report(Code::bad_constant, range,
                          fmt::format("a default is a number, true or false, not '{}'", text));
    }
  }
  const int number = static_cast<int>(graph.typed_parameters.size());
  graph.typed_parameters.push_back({parameter.name.text, type(type_text), default_value, parameter.name.range});
  graph.scopes[0].typed.push_back({parameter.name.text, type(type_text), number, {}});
}

void Values::evaluate_constant(Symbol& symbol, std::size_t depth) {
  if (symbol.state == Symbol::State::done) return;
  const syntax::Text& name = symbol.constant->name;
  const bool is_circular = symbol.state == Symbol::State::evaluating;
  if (is_circular || depth > limits::nesting) {
    symbol.state = Symbol::State::done;
    diagnostics_.report(is_circular ? Code::bad_constant : Code::limit, name.range,
                        is_circular ? fmt::format("the constant '{}' depends on itself", name.text)
                                    : fmt::format("more than {} constants wait for later ones", limits::nesting));
    return;
  }
  symbol.state = Symbol::State::evaluating;
  std::vector<syntax::Text> needed;
  collect_names(symbol.constant->value, needed);
  for (const syntax::Text& other : needed) {
    if (!names_.declaration(other.text)) continue;  // Reported below.
    if (const std::optional<int> number = names_.find(other)) evaluate_constant(symbols_[*number], depth + 1);
  }
  symbol.state = Symbol::State::done;
  symbol.value = integer(symbol.constant->value);
  if (symbol.value && ir::node_count(*symbol.value) > 2 * limits::expression_terms) {
    symbol.value.reset();
    diagnostics_.report(Code::limit, name.range,
                        fmt::format("'{}' has too many terms when it is written out", name.text));
  } else if (symbol.value && !ir::is_constant(*symbol.value) && !symbol.constant->is_let) {
    symbol.value.reset();
    diagnostics_.report(Code::bad_constant, symbol.constant->value.range,
                        fmt::format("the constant '{}' depends on a size, which is known only at run time", name.text),
                        fmt::format("name such an expression with: let {} = ...;", name.text));
  }
}

std::optional<ir::Expr> Values::integer(const syntax::Expression& expression, Variables variables) {
  return attempt(expression, variables, {});
}

std::optional<ir::Expr> Values::index(const syntax::Expression& expression, const std::string& item,
                                      Variables variables) {
  return attempt(expression, variables, {Purpose::Kind::index, item});
}

std::optional<ir::Expr> Values::condition(const syntax::Expression& expression, Variables variables) {
  return attempt(expression, variables, {Purpose::Kind::condition});
}

ir::Expr Values::conditions(const std::vector<syntax::Expression>& expressions, Variables variables) {
  std::vector<ir::Expr> sound;
  for (const syntax::Expression& expression : expressions) {
    if (std::optional<ir::Expr> lowered = condition(expression, variables)) sound.push_back(std::move(*lowered));
  }
  return ir::all(sound);
}

bool Values::refuse_data(const syntax::Text& name, const Purpose& purpose, Variables variables) {
  if (!data_.contains(name.text) || names_.declaration(name.text) || file_.lost_names.contains(name.text) ||
      std::ranges::count(variables, name.text) > 0) {
    return false;
  }
  diagnostics_.report(data_.misuse(name, purpose, !variables.empty()));
  return true;
}

std::optional<ir::Expr> Values::attempt(const syntax::Expression& expression, Variables variables,
                                        const Purpose& purpose) {
  // First, since in `tol < old` and `0.5 < old` the other side is not what is wrong.
  std::vector<syntax::Text> names;
  collect_names(expression, names);
  if (std::ranges::any_of(names, [&](const syntax::Text& name) { return refuse_data(name, purpose, variables); }))
    return std::nullopt;
  try {
    return purpose.kind == Purpose::Kind::condition ? lower_condition(expression, variables)
                                                    : lower_integer(expression, variables);
  } catch (const std::overflow_error&) {
    diagnostics_.report(Code::bad_constant, expression.range, "this does not fit in 64 bits");
    return std::nullopt;
  } catch (const Abandoned&) {
    return std::nullopt;
  }
}

void Values::abandon(Code code, SourceRange range, std::string message, std::string help) {
  diagnostics_.report(code, range, std::move(message), std::move(help));
  throw Abandoned();
}

ir::Expr Values::lower_integer(const syntax::Expression& expression, Variables variables) {
  switch (expression.kind) {
    case ExpressionKind::number:
      if (const std::optional<ir::Index> value = syntax::integer_value(expression.text)) {
        return ir::Expr::constant(*value);
      }
      abandon(Code::bad_constant, expression.range, fmt::format("'{}' is not a 64-bit integer", expression.text));
    case ExpressionKind::name:
      return lower_name(expression, variables);
    case ExpressionKind::minus:
      return ir::scale(lower_integer(expression.operands[0], variables), -1);
    case ExpressionKind::arithmetic:
      return lower_arithmetic(expression, variables);
    case ExpressionKind::min:
    case ExpressionKind::max:
      break;
    default:
      abandon(Code::wrong_kind, expression.range, "expected an integer, found a condition");
  }
  if (expression.operands.size() < 2) abandon(Code::arity, expression.range, "min and max take two or more values");
  ir::Expr result = lower_integer(expression.operands[0], variables);
  for (const syntax::Expression& operand : std::span(expression.operands).subspan(1)) {
    result = (expression.kind == ExpressionKind::min ? ir::min : ir::max)(result, lower_integer(operand, variables));
  }
  return result;
}

ir::Expr Values::lower_name(const syntax::Expression& name, Variables variables) {
  if (const auto found = std::ranges::find(variables, name.text); found != variables.end()) {
    return ir::variable(static_cast<int>(found - variables.begin()));
  }
  const std::optional<int> number = names_.find({name.text, name.range}, variables);
  if (!number) throw Abandoned();
  const Symbol& symbol = symbols_[*number];
  if (symbol.is_type) abandon(Code::wrong_kind, name.range, fmt::format("'{}' is a type, not an integer", name.text));
  if (symbol.is_typed) {
    abandon(Code::wrong_kind, name.range,
            fmt::format("'{}' has a type, so only bodies and fallbacks can use it", name.text),
            fmt::format("a size has none: param {};", name.text));
  }
  if (!symbol.value) throw Abandoned();
  return *symbol.value;
}

ir::Expr Values::lower_arithmetic(const syntax::Expression& expression, Variables variables) {
  ir::Expr result = lower_integer(expression.operands[0], variables);
  for (std::size_t i = 1; i < expression.operands.size(); ++i) {
    const SourceRange operand_range = expression.operands[i].range;
    const ir::Expr operand = lower_integer(expression.operands[i], variables);
    const char symbol = expression.operators[i - 1][0];
    if (symbol == '+' || symbol == '-') {
      result = symbol == '+' ? ir::add(result, operand) : ir::subtract(result, operand);
    } else if (symbol == '*') {
      if (!ir::is_constant(result) && !ir::is_constant(operand)) {
        abandon(Code::non_affine, {operand_range.file, expression.operands[0].range.begin, operand_range.end},
                "one side of '*' must be a constant",
                "give the item one index for each dimension, or make one side a 'const'");
      }
      result = ir::is_constant(operand) ? ir::scale(result, operand.value) : ir::scale(operand, result.value);
    } else if (!ir::is_constant(operand)) {
      abandon(Code::non_affine, operand_range, fmt::format("the right side of '{}' must be a constant", symbol),
              symbol == '%' ? "to wrap around, give the item a border: [double u : i wrap 0..<N];" : "");
    } else if (operand.value <= 0) {
      abandon(Code::bad_constant, operand_range,
              fmt::format("the right side of '{}' must be positive, and is {}", symbol, operand.value));
    } else {
      result = symbol == '/' ? ir::floor_div(result, operand.value) : ir::floor_mod(result, operand.value);
    }
  }
  return result;
}

ir::Expr Values::lower_condition(const syntax::Expression& expression, Variables variables) {
  std::vector<ir::Expr> parts;
  switch (expression.kind) {
    case ExpressionKind::comparison: {
      ir::Expr left = lower_integer(expression.operands[0], variables);
      for (std::size_t i = 1; i < expression.operands.size(); ++i) {
        ir::Expr right = lower_integer(expression.operands[i], variables);
        parts.push_back(compare(left, expression.operators[i - 1], right));
        left = std::move(right);
      }
      return ir::all(parts);
    }
    case ExpressionKind::all:
    case ExpressionKind::any:
      for (const syntax::Expression& operand : expression.operands)
        parts.push_back(lower_condition(operand, variables));
      return expression.kind == ExpressionKind::all ? ir::all(parts) : ir::any(parts);
    case ExpressionKind::negation:
      return ir::negation(lower_condition(expression.operands[0], variables));
    default:
      if (expression.text == "true") return ir::all({});
      if (expression.text == "false") return ir::any({});
      abandon(Code::wrong_kind, expression.range, "expected a condition, found an integer",
              fmt::format("compare it: {} != 0", sources_.text(expression.range)));
  }
}

ir::Code Values::code(const syntax::Text& text) const {
  const SourceFile& source = sources_.file(text.range.file);
  const Position position = source.position(text.range.begin);
  return {text.text, source.path().string(), position.line, position.column};
}

ir::Code Values::type(const syntax::Text& text) const {
  ir::Code result = code(text);
  result.text.clear();
  std::string_view previous;
  for (const std::string_view token : syntax::cpp_tokens(text.text)) {
    if (!previous.empty() && previous.end() != token.begin()) result.text += ' ';
    const auto constant = constants_.find(token);
    const bool is_constant = constant != constants_.end() && !previous.empty() && previous != ":";
    const auto alias = previous == ":" ? aliases_.end() : aliases_.find(token);
    result.text += is_constant               ? std::to_string(constant->second)
                   : alias != aliases_.end() ? alias->second
                                             : std::string(token);
    previous = token;
  }
  return result;
}

}  // namespace cncc::sema
