#include "sema/ports.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "ir/expressions.hpp"
#include "support/limits.hpp"
#include "support/suggest.hpp"

namespace cncc::sema {
namespace {

template <class Named>
std::optional<std::size_t> position_of(const std::vector<Named>& all, const std::string& name) {
  const auto found = std::ranges::find(all, name, &Named::name);
  return found == all.end() ? std::nullopt : std::optional<std::size_t>(found - all.begin());
}

// A `let` is no port.
template <class Parameter>
std::optional<std::size_t> given_parameter(const std::vector<Parameter>& all, const std::string& name) {
  const std::optional<std::size_t> position = position_of(all, name);
  return position && !all[*position].is_derived ? position : std::nullopt;
}

bool is_plain_number(const syntax::Expression& expression) {
  using Kind = syntax::Expression::Kind;
  if (expression.kind == Kind::minus) return expression.operands[0].kind == Kind::number;
  return expression.kind == Kind::number || expression.text == "true" || expression.text == "false";
}

class Connector {
 public:
  Connector(Unit& unit, const UsedGraph& used)
      : unit_(unit),
        use_(used.use),
        used_(used.graph),
        tag_(used.instances.variables),
        settings_(used.settings),
        sizes_(used_.sizes.size()),
        typed_(used_.typed_parameters.size()) {
    auto next = static_cast<int>(unit.graph.sizes.size());
    for (std::size_t size = 0; size < sizes_.size(); ++size) {
      if (used_.sizes[size].is_derived) sizes_[size] = ir::size(next++);
    }
    next = static_cast<int>(unit.graph.typed_parameters.size());
    for (std::size_t value = 0; value < typed_.size(); ++value) {
      if (used_.typed_parameters[value].is_derived) typed_[value] = {.parameter = next++};
    }
  }

  std::optional<Connections> run() {
    for (const syntax::Use::Port& port : use_.ports) connect_port(port);
    if (failed_) return std::nullopt;
    for (const ir::Array& input : used_.inputs) {
      if (!is_connected(input)) fail(use_.name.range, fmt::format("the input '{}' is not connected", input.name));
    }
    if (failed_) return std::nullopt;

    complete_sizes();
    complete_typed();
    return failed_ ? std::nullopt : std::optional(std::move(result_));
  }

 private:
  void fail(SourceRange range, std::string message, std::string help = {}, Code code = Code::port_mismatch) {
    unit_.diagnostics.report(code, range, std::move(message), std::move(help));
    failed_ = true;
  }

  [[nodiscard]] bool is_connected(const ir::Array& array) const {
    return std::ranges::count(result_.arrays, &array, &Connections::Array::array) > 0;
  }

  // An input and an output may share a name. The first port of that name is then the input.
  [[nodiscard]] std::optional<Connections::Array> free_array(const std::string& name) const {
    if (const auto at = position_of(used_.inputs, name); at && !is_connected(used_.inputs[*at])) {
      return Connections::Array{&used_.inputs[*at], true};
    }
    if (const auto at = position_of(used_.outputs, name); at && !is_connected(used_.outputs[*at])) {
      return Connections::Array{&used_.outputs[*at], false};
    }
    return std::nullopt;
  }

  void connect_port(const syntax::Use::Port& port) {
    const std::string& name = port.name.text;
    if (port.value && std::ranges::count(settings_, name) > 0) return;
    const auto size = given_parameter(used_.sizes, name);
    const auto typed = given_parameter(used_.typed_parameters, name);
    if (const auto array = free_array(name); array && port.reference) {
      connect_array(*array, *port.reference);
    } else if (port.value && size && !sizes_[*size]) {
      sizes_[*size] = unit_.values.integer(*port.value, tag_);
      failed_ |= !sizes_[*size];
      if (ir::mentions_variables(sizes_[*size].value_or(ir::Expr{})))
        fail(port.value->range, fmt::format("the size '{}' must be the same for every tag of the use", name));
    } else if (port.value && typed && !typed_[*typed]) {
      typed_[*typed] = typed_value(*port.value);
    } else {
      report_unusable(port);
    }
  }

  void report_unusable(const syntax::Use::Port& port) {
    const auto& [name, range] = port.name;
    const bool is_array = position_of(used_.inputs, name) || position_of(used_.outputs, name);
    const bool is_parameter = given_parameter(used_.sizes, name) || given_parameter(used_.typed_parameters, name) ||
                              std::ranges::count(settings_, name) > 0;
    if (port.reference ? is_array : is_parameter) {
      fail(range, fmt::format("the port '{}' is connected twice", name), {}, Code::duplicate_name);
    } else if (is_array || is_parameter) {
      fail(range, fmt::format("the port '{}' takes {}", name, is_array ? "a block of items" : "a value"));
    } else {
      std::vector<std::string> names;
      const auto add_names = [&](const auto& all) {
        for (const auto& named : all) {
          if constexpr (requires { named.is_derived; }) {
            if (named.is_derived) continue;
          }
          names.push_back(named.name);
        }
      };
      add_names(used_.inputs);
      add_names(used_.outputs);
      add_names(used_.sizes);
      add_names(used_.typed_parameters);
      names.insert(names.end(), settings_.begin(), settings_.end());
      const std::string guess = did_you_mean(name, names);
      fail(range, fmt::format("\"{}\" has no port named '{}'", use_.path.text, name),
           guess.empty() ? fmt::format("its ports are: {}", fmt::join(names, ", ")) : guess, Code::undefined_name);
    }
  }

  void connect_array(Connections::Array connection, const syntax::Reference& reference) {
    const std::optional<ir::Reference> block = lower_reference(unit_, reference, tag_);
    failed_ |= !block;
    connection.block = block.value_or(ir::Reference{});
    const std::size_t expected = axes_of(connection.array->reference).size();
    const std::size_t given = axes_of(connection.block).size();
    if (block && expected != given) {
      fail(reference.range, fmt::format("the port '{}' has {}, but this block has {}", connection.array->name,
                                        count_of(expected, "axis", "axes"), count_of(given, "range", "ranges")));
    }
    if (connection.is_input) connection.block = with_borders(unit_.graph, connection.block);
    check_extents(connection, reference.range);
    result_.arrays.push_back(std::move(connection));
  }

  void check_extents(const Connections::Array& connection, SourceRange range) {
    const std::string& name = connection.array->name;
    const auto moves = [](const ir::Key& key) { return ir::mentions_variables(ir::length(key)); };
    if (std::ranges::any_of(axes_of(connection.block), moves)) {
      fail(range, fmt::format("the block of the port '{}' must have the same shape for every tag of the use", name),
           "a tag variable may only shift a block");
    }
    if (!used_.stop) return;
    const int size = used_.stop->size;
    const auto grows = [&](const ir::Key& key) { return ir::mentions(ir::length(key), ir::size(size)); };
    if (std::ranges::any_of(axes_of(connection.array->reference), grows)) {
      fail(range,
           fmt::format("the shape of the port '{}' depends on {}, which its 'stop' chooses", name,
                       used_.sizes[size].name),
           "leave this port out", Code::bad_stop);
    }
  }

  ir::Scope::Typed typed_value(const syntax::Expression& value) {
    if (is_plain_number(value)) return {.literal = value.operands.empty() ? value.text : "-" + value.operands[0].text};
    if (const auto own = position_of(unit_.graph.typed_parameters, value.text)) {
      return {.parameter = static_cast<int>(*own)};
    }
    const std::optional<ir::Expr> integer = unit_.values.integer(value, tag_);
    failed_ |= !integer;
    if (integer && !ir::is_constant(*integer)) {
      fail(value.range, "a typed port takes a literal, a constant or a typed parameter");
    }
    return {.literal = std::to_string(integer.value_or(ir::Expr{}).value)};
  }

  [[nodiscard]] bool is_known(const ir::Expr& expr) const {
    if (expr.op == ir::Expr::Op::size) return sizes_[expr.value].has_value();
    return std::ranges::all_of(expr.operands, [&](const ir::Expr& operand) { return is_known(operand); });
  }

  // Unknown sizes count as 0.
  [[nodiscard]] std::vector<ir::Expr> known_sizes() const {
    std::vector<ir::Expr> known;
    known.reserve(sizes_.size());
    for (const std::optional<ir::Expr>& size : sizes_) known.push_back(size.value_or(ir::Expr::constant(0)));
    return known;
  }

  // Solves `expected == given`, if `expected` is a multiple of one unknown size plus known terms.
  bool solve(const ir::Expr& expected, const ir::Expr& given) {
    ir::Linear unknown = ir::linear(expected);
    std::erase_if(unknown.terms, [&](const auto& term) { return is_known(term.first); });
    if (unknown.terms.size() != 1 || unknown.terms[0].first.op != ir::Expr::Op::size) return false;
    const auto& [size, factor] = unknown.terms[0];
    const ir::Expr multiple = ir::subtract(given, ir::substitute(expected, known_sizes()));
    const ir::Expr value = ir::floor_div(ir::scale(multiple, factor > 0 ? 1 : -1), std::abs(factor));
    if (ir::node_count(value) > limits::expression_terms) return false;
    sizes_[size.value] = expected == size ? at_least_zero(value) : value;
    return true;
  }

  bool solve_one_size() {
    for (const Connections::Array& connection : result_.arrays) {
      const std::vector<ir::Key> expected = axes_of(connection.array->reference);
      const std::vector<ir::Key> given = axes_of(connection.block);
      for (std::size_t axis = 0; axis < given.size(); ++axis) {
        if (solve(ir::length(expected[axis]), ir::length(given[axis]))) return true;
      }
    }
    return false;
  }

  bool default_one_size() {
    for (std::size_t size = 0; size < sizes_.size(); ++size) {
      const std::optional<ir::Index>& default_value = used_.sizes[size].default_value;
      if (sizes_[size] || !default_value) continue;
      sizes_[size] = ir::Expr::constant(*default_value);
      return true;
    }
    return false;
  }

  void report_not_given(const std::string& name) {
    fail(use_.name.range, fmt::format("the parameter '{}' has no value", name),
         fmt::format("add it to the ports: {} = ...", name));
  }

  void complete_sizes() {
    while (solve_one_size() || default_one_size()) {
    }
    for (std::size_t size = 0; size < sizes_.size(); ++size) {
      if (!sizes_[size]) report_not_given(used_.sizes[size].name);
    }
    result_.sizes = known_sizes();
  }

  void complete_typed() {
    for (std::size_t number = 0; number < typed_.size(); ++number) {
      const ir::TypedParameter& parameter = used_.typed_parameters[number];
      if (!typed_[number] && !parameter.default_value) report_not_given(parameter.name);
      result_.typed.push_back(
          typed_[number].value_or(ir::Scope::Typed{.literal = parameter.default_value.value_or("")}));
    }
  }

  Unit& unit_;
  const syntax::Use& use_;
  const ir::Graph& used_;
  Variables tag_;
  const std::vector<std::string>& settings_;
  std::vector<std::optional<ir::Expr>> sizes_;
  std::vector<std::optional<ir::Scope::Typed>> typed_;
  Connections result_;
  bool failed_ = false;
};

}  // namespace

std::optional<Connections> connect(Unit& unit, const UsedGraph& used) { return Connector(unit, used).run(); }

std::vector<ir::Key> axes_of(const ir::Reference& reference) {
  std::vector<ir::Key> axes = reference.keys;
  std::erase_if(axes, [](const ir::Key& key) { return !key.last; });
  return axes;
}

bool is_plainly_not_negative(const ir::Expr& expr) {
  switch (expr.op) {
    case ir::Expr::Op::floor_mod:
      return true;
    case ir::Expr::Op::subtract:
      return false;
    case ir::Expr::Op::max:
      return std::ranges::any_of(expr.operands, is_plainly_not_negative);
    default:
      return expr.value >= 0 && std::ranges::all_of(expr.operands, is_plainly_not_negative);
  }
}

ir::Expr at_least_zero(const ir::Expr& expr) {
  return is_plainly_not_negative(expr) ? expr : ir::max(expr, ir::Expr::constant(0));
}

}  // namespace cncc::sema
