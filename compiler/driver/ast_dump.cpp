#include "driver/ast_dump.hpp"

#include <fmt/format.h>

#include <array>

namespace cncc::driver {
namespace {

// Writes a node's children on one line, or as lines of their own below a statement.
class AstText {
 public:
  template <class Node>
  static std::string of(const std::vector<Node>& nodes) {
    std::string text;
    for (const Node& node : nodes) text += (text.empty() ? "" : ", ") + of(node);
    return text;
  }

  template <class Node>
  static std::string after(std::string_view lead, const std::optional<Node>& node) {
    return node ? std::string(lead) + of(*node) : "";
  }

  template <class Node>
  static std::string lines(std::string_view label, const std::vector<Node>& nodes) {
    std::string text;
    for (const Node& node : nodes) text += fmt::format("\n{} {}", label, of(node));
    return text;
  }

  static std::string of(const syntax::Text& text) { return text.text; }

  static std::string of(const syntax::Expression& expression) {
    constexpr std::array heads{"", "", "-", "", "", "min", "max", "and", "or", "not"};
    if (expression.operands.empty()) return expression.text;
    const std::string_view head = heads.at(static_cast<std::size_t>(expression.kind));
    return fmt::format("{}({})",
                       head.empty() ? fmt::to_string(fmt::join(expression.operators, " ")) : std::string(head),
                       of(expression.operands));
  }

  static std::string of(const syntax::Key& key) {
    return of(key.first) + after(key.half_open ? " ..< " : " .. ", key.end) + after(" by ", key.stride);
  }

  static std::string of(const syntax::Reference& reference) {
    return fmt::format("[{} @ {} : {}]", reference.name.text, reference.item.text, of(reference.keys));
  }

  static std::string of(const syntax::Value& value) {
    return value.kind == syntax::Value::Kind::code ? "{" + value.text.text + "}" : value.text.text;
  }

  static std::string of(const syntax::Guarded& guarded) {
    return of(guarded.reference) + after(" if ", guarded.condition);
  }
  static std::string of(const syntax::Read& read) { return of(read.choices) + after(" else ", read.fallback); }
  static std::string of(const syntax::Block& block) { return of(block.reference) + after(" else ", block.fallback); }
  static std::string of(const syntax::Constant& constant) { return of(constant.name) + " = " + of(constant.value); }
  static std::string of(const syntax::Prescription& pair) { return of(pair.tags) + " :: " + of(pair.step); }

  static std::string of(const syntax::Parameter& parameter) {
    return of(parameter.name) + after(" of ", parameter.type) + after(" = ", parameter.default_value);
  }

  static std::string of(const syntax::Item& item) {
    return fmt::format("{}({}) of {}{}{}{}", item.name.text, of(item.indices), item.type.text,
                       item.reduction.empty() ? "" : " reduce ", item.reduction, lines("  border", item.borders));
  }

  static std::string of(const syntax::Item::Border& border) {
    return fmt::format("{} {} {}", border.index, border.kind, of(border.range));
  }

  static std::string of(const syntax::Derived& derived) {
    return fmt::format("{}{} = {{{}}}", derived.name.text, after(" of ", derived.type), derived.code.text);
  }

  static std::string of(const syntax::Alias& alias) { return of(alias.name) + " = " + of(alias.type); }
  static std::string of(const syntax::Check& check) { return "{" + of(check.code) + "} " + of(check.message); }

  static std::string of(const syntax::Stop& stop) {
    return fmt::format("{}{}{}\n  body {{{}}}", stop.size.text, lines("  where", stop.conditions),
                       lines("  read", stop.reads), stop.body.text);
  }

  static std::string of(const syntax::Tags& tags) {
    return fmt::format("{}({}){}", tags.name.text, of(tags.variables), lines("  where", tags.conditions));
  }

  static std::string of(const syntax::Step& step) {
    return fmt::format("{}({}){}{}{}\n  body {{{}}}", step.name.text, of(step.variables),
                       lines("  where", step.conditions), lines("  read", step.reads), lines("  write", step.writes),
                       step.body.text);
  }

  static std::string of(const syntax::Coarse::Span& span) { return of(span.first) + " ..< " + of(span.end); }
  static std::string of(const syntax::Coarse::Update& update) {
    return of(update.reference) + after(" from ", update.from);
  }

  static std::string of(const syntax::Coarse& coarse) {
    return fmt::format("{}({}) on {}{}{}{}\n  body {{{}}}", coarse.step.text, of(coarse.spans),
                       coarse.on_gpu ? "gpu" : "cpu", lines("  where", coarse.conditions),
                       lines("  read", coarse.reads), lines("  write", coarse.updates), coarse.body.text);
  }

  static std::string of(const syntax::Use::Port& port) {
    return of(port.name) + after(" = ", port.value) + after(" = ", port.reference);
  }

  static std::string of(const syntax::Use& use) {
    return of(use.name) + " = " + of(use.path) + lines("  tag", use.variables) + lines("  where", use.conditions) +
           lines("  port", use.ports);
  }
  static std::string of(const syntax::Tile& tile) {
    return of(tile.step) + lines("  along", tile.axes) + lines("  size", tile.sizes);
  }
  static std::string of(const syntax::Place::Axis& axis) { return axis.kind + after(" ", axis.run); }
  static std::string of(const syntax::Place& place) { return of(place.step) + lines("  by", place.axes); }
};

}  // namespace

std::string ast_dump(const syntax::File& file) {
  std::string text = "file";
  const auto add = [&](std::string_view label, const auto& statements) { text += AstText::lines(label, statements); };
  add("param", file.parameters);
  add("const", file.constants);
  add("let", file.derived);
  add("type", file.aliases);
  add("require", file.requirements);
  add("require", file.checks);
  add("cpp", file.preamble);
  add("link", file.links);
  add("item", file.items);
  add("input", file.inputs);
  add("output", file.outputs);
  add("tags", file.tags);
  add("prescribe", file.prescriptions);
  add("step", file.steps);
  add("stop", file.stops);
  add("coarse", file.coarse_steps);
  add("use", file.uses);
  add("tile", file.tiles);
  add("place", file.places);
  return text + '\n';
}

}  // namespace cncc::driver
