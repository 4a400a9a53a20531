// Lowers parameters, items and the environment.
#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "ir/expressions.hpp"
#include "sema/unit.hpp"
#include "support/limits.hpp"
#include "syntax/cpp_text.hpp"

namespace cncc::sema {
namespace {

ir::Reduction reduction_named(const std::string& name) {
  if (name == "+") return ir::Reduction::sum;
  if (name == "*") return ir::Reduction::product;
  if (name == "min") return ir::Reduction::min;
  return name == "max" ? ir::Reduction::max : ir::Reduction::none;
}

std::optional<ir::Key> lower_key(Unit& unit, const syntax::Key& key, const std::string& item, Variables variables) {
  const std::optional<ir::Expr> first = unit.values.index(key.first, item, variables);
  std::optional<ir::Expr> last;
  if (key.end && key.half_open) {
    const syntax::Expression one{syntax::Expression::Kind::number, key.end->range, "1"};
    last = unit.values.index({syntax::Expression::Kind::arithmetic, key.end->range, {}, {*key.end, one}, {"-"}}, item,
                             variables);
  } else if (key.end) {
    last = unit.values.index(*key.end, item, variables);
  }
  return first && (last || !key.end) ? std::optional(ir::Key{*first, last}) : std::nullopt;
}

// Takes the `by` out of each key.
std::vector<ir::Index> take_strides(Unit& unit, syntax::Reference& reference) {
  std::vector<ir::Index> strides;
  for (syntax::Key& key : reference.keys) {
    const std::optional<syntax::Expression> given = std::exchange(key.stride, std::nullopt);
    const std::optional<ir::Expr> stride = given ? unit.values.integer(*given) : std::nullopt;
    const bool is_sound = stride && ir::is_constant(*stride) && stride->value > 0;
    if (given && stride && !is_sound)
      unit.diagnostics.report(Code::bad_constant, given->range, "'by' takes a positive constant");
    strides.push_back(is_sound ? stride->value : 1);
  }
  return strides;
}

std::vector<ir::Array> lower_arrays(Unit& unit, const std::vector<syntax::Block>& blocks, const std::string& kind) {
  NameTable names(kind, unit.file.lost_names, unit.diagnostics);
  std::vector<ir::Array> arrays;
  for (const syntax::Block& block : blocks) {
    names.declare(block.reference.name, 0);
    syntax::Reference dense = block.reference;
    const std::vector<ir::Index> strides = take_strides(unit, dense);
    const std::optional<ir::Reference> reference = lower_reference(unit, dense);
    const std::optional<ir::Value> fallback = lower_fallback(unit, block.fallback);
    if (!reference) continue;
    arrays.push_back(strided_array(unit, {dense.name.text, *reference, fallback}, strides, kind == "input"));
  }
  return arrays;
}

// A `cpp` block, or a header that one includes, may declare any name. The standard headers' macros are upper-case.
bool cpp_may_declare(const syntax::File& file, const std::string& name) {
  const bool like_macro = name.size() > 2 && std::ranges::none_of(name, [](char c) { return c >= 'a' && c <= 'z'; });
  return like_macro || syntax::is_cpp_keyword(name) || !file.uses.empty() ||
         std::ranges::any_of(file.preamble, [&](const syntax::Text& block) {
           return block.text.find(name) != std::string::npos || block.text.find("include") != std::string::npos;
         });
}

void lower_links(Unit& unit) {
  for (const auto& [name, range] : unit.file.links) {
    // The name becomes an argument of pkg-config or of the linker.
    if (name.empty() || name[0] == '-' || name.find_first_of(" \t") != std::string::npos) {
      unit.diagnostics.report(Code::bad_directive, range, fmt::format("'{}' is not a package or a library", name),
                              R"(give each name alone, without -l: link "openblas", "m";)");
    }
    unit.graph.links.push_back(name);
  }
}

ir::Item lower_item(Unit& unit, const syntax::Item& item) {
  using Kind = ir::Border::Kind;
  ir::Item result{item.name.text,
                  unit.values.type(item.type),
                  static_cast<int>(item.indices.size()),
                  reduction_named(item.reduction),
                  item.name.range,
                  texts_of(item.indices)};
  for (const auto& [index, kind, range] : item.borders) {
    const std::optional<ir::Key> key = lower_key(unit, range, item.name.text, {});
    result.borders.resize(item.indices.size());
    if (!key || !key->last) continue;
    result.borders[index] = {kind == "wrap"    ? Kind::wrap
                             : kind == "clamp" ? Kind::clamp
                                               : Kind::mirror,
                             key->first, *key->last};
  }
  if (!item.combiner) return result;

  const std::optional<ir::Value> identity = lower_fallback(unit, item.combiner->identity);
  result.reduction = ir::Reduction::custom;
  result.combiner = {unit.values.code(item.combiner->function), identity.value_or(ir::Value{})};
  const syntax::Text& text = item.combiner->identity.text;
  const ir::Scope& scope = unit.graph.scopes[0];
  for (const std::string_view token : syntax::unqualified_tokens(text.text)) {
    const auto integer = std::ranges::find(scope.integers, token, &ir::Scope::Integer::name);
    const bool varies = integer != scope.integers.end()
                            ? !ir::is_constant(integer->value)
                            : std::ranges::count(scope.typed, token, &ir::Scope::Typed::name) > 0;
    if (!varies) continue;
    unit.diagnostics.report(Code::bad_constant, text.range,
                            fmt::format("the identity of a reduction cannot depend on '{}', which a run sets", token));
    break;
  }
  return result;
}

}  // namespace

ir::Reference with_borders(const ir::Graph& graph, ir::Reference reference) {
  for (std::size_t index = 0; index < reference.keys.size(); ++index) {
    const std::vector<std::optional<ir::Border>>& borders = graph.items[reference.item].borders;
    if (!borders.empty()) reference.keys[index].border = borders[index];
  }
  return reference;
}

void check_dimensions(Unit& unit, const std::vector<syntax::Text>& names, std::string_view what) {
  if (names.size() <= limits::dimensions) return;
  unit.diagnostics.report(Code::limit, names[limits::dimensions].range,
                          fmt::format("there can be at most {} {}", limits::dimensions, what));
}

std::optional<ir::Reference> lower_reference(Unit& unit, const syntax::Reference& reference, Variables variables) {
  const std::optional<int> item = unit.items.find(reference.item);
  ir::Reference result{item.value_or(0), {}, reference.range};
  for (const syntax::Key& key : reference.keys) {
    if (key.stride) {
      unit.diagnostics.report(Code::bad_access, key.stride->range, "only the ranges of 'env' can have 'by'",
                              "multiply a tag variable instead: [u : 2*i]");
    }
    if (const auto lowered = lower_key(unit, key, reference.item.text, variables)) result.keys.push_back(*lowered);
  }
  if (!item) return std::nullopt;

  const ir::Item& declared = unit.graph.items[*item];
  if (std::ssize(reference.keys) != declared.dimensions) {
    unit.diagnostics.report({Code::arity,
                             reference.range,
                             fmt::format("[{}] has {}, but this gives {}", declared.name,
                                         count_of(declared.dimensions, "index", "indices"), reference.keys.size()),
                             {},
                             {{declared.range, "it is declared here"}}});
    return std::nullopt;
  }
  return result.keys.size() == reference.keys.size() ? std::optional(result) : std::nullopt;
}

std::optional<ir::Value> lower_fallback(Unit& unit, const std::optional<syntax::Value>& value, Variables variables) {
  if (!value) return std::nullopt;
  const std::string& text = value->text.text;
  const std::vector<std::string_view> tokens = syntax::cpp_tokens(text);
  const bool braced = value->kind == syntax::Value::Kind::code;
  const bool uses_tag = std::ranges::find_first_of(tokens, variables) != tokens.end();
  if (value->kind == syntax::Value::Kind::name && !uses_tag) {
    const syntax::Text name{std::string(tokens.back()), value->text.range};
    if (!cpp_may_declare(unit.file, name.text) &&
        !unit.values.refuse_data(name, {Purpose::Kind::fallback}, variables)) {
      unit.values.names().find(name, variables);
    }
  }
  return ir::Value{unit.values.code(value->text), braced, uses_tag, braced && syntax::is_initialiser_list(text)};
}

void lower_declarations(Unit& unit, const Settings& settings) {
  ir::Graph& graph = unit.graph;
  unit.values.declare(graph, settings);
  for (const syntax::Expression& requirement : unit.file.requirements) {
    if (const std::optional<ir::Expr> condition = unit.values.condition(requirement)) {
      graph.requirements.push_back({*condition, std::string(unit.sources.text(requirement.range)), requirement.range});
    }
  }
  for (const syntax::Text& block : unit.file.preamble) graph.preamble.push_back(unit.values.code(block));
  lower_links(unit);

  for (const syntax::Item& item : unit.file.items) {
    check_dimensions(unit, item.indices, "indices");
    if (!unit.items.declare(item.name, static_cast<int>(graph.items.size()))) continue;
    graph.items.push_back(lower_item(unit, item));
  }
  graph.inputs = lower_arrays(unit, unit.file.inputs, "input");
  graph.outputs = lower_arrays(unit, unit.file.outputs, "output");
}

}  // namespace cncc::sema
