#include "sema/relocation.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <stdexcept>

#include "ir/expressions.hpp"
#include "support/limits.hpp"
#include "syntax/cpp_text.hpp"

namespace cncc::sema {

Relocation::Relocation(const ir::Graph& user, const UsedGraph& used, const Connections& connections)
    : used_(used),
      connections_(connections),
      tag_(static_cast<int>(used.instances.variables.size())),
      first_scope_(static_cast<int>(user.scopes.size())),
      first_item_(static_cast<int>(user.items.size())),
      first_step_(static_cast<int>(user.steps.size())) {}

ir::Expr Relocation::moved(const ir::Expr& expr, int width) const {
  std::vector<ir::Expr> variables(width * limits::dimensions);
  for (int number = 0; number < std::ssize(variables); ++number)
    variables[number] = ir::variable(number + width * tag_);
  ir::Expr result = ir::substitute(expr, connections_.sizes, variables);
  // Sizes put into sizes, through many files, could double an expression each time.
  if (ir::node_count(result) > 16 * limits::expression_terms) throw std::length_error("expression");
  return result;
}

ir::Border Relocation::moved(const ir::Border& border) const {
  return {border.kind, moved(border.first, 1), moved(border.last, 1)};
}

ir::Reference Relocation::moved(ir::Reference reference, int width) const {
  reference.item += first_item_;
  for (ir::Key& key : reference.keys) {
    key.first = moved(key.first, width);
    if (key.last) key.last = moved(*key.last, width);
    if (key.border) key.border = moved(*key.border);
  }
  for (int variable = 0; variable < tag_; ++variable)
    reference.keys.insert(reference.keys.begin() + variable, {ir::variable(width * variable)});
  return reference;
}

ir::Scope Relocation::operator()(ir::Scope scope) const {
  for (ir::Scope::Integer& integer : scope.integers) integer.value = moved(integer.value, 1);
  for (ir::Scope::Typed& typed : scope.typed) {
    if (!typed.parameter) continue;
    const ir::Scope::Typed& given = connections_.typed[*typed.parameter];
    typed.parameter = given.parameter;
    typed.literal = given.literal;
  }
  return scope;
}

ir::Derivation Relocation::operator()(ir::Derivation derivation) const {
  using Kind = ir::Derivation::Kind;
  if (derivation.kind == Kind::size) derivation.target = static_cast<int>(connections_.sizes[derivation.target].value);
  if (derivation.kind == Kind::value) derivation.target = connections_.typed[derivation.target].parameter.value_or(0);
  derivation.scope += first_scope_;
  derivation.guard = ir::all({used_.instances.guard, moved(derivation.guard, 1)});
  return derivation;
}

ir::Item Relocation::operator()(ir::Item item) const {
  const std::vector<std::string>& tag = used_.instances.variables;
  item.name = qualified(item.name);
  item.dimensions += tag_;
  item.index_names.insert(item.index_names.begin(), tag.begin(), tag.end());
  if (item.combiner) item.combiner->scope += first_scope_;
  for (std::optional<ir::Border>& border : item.borders) {
    if (border) border = moved(*border);
  }
  if (!item.borders.empty()) item.borders.insert(item.borders.begin(), tag_, std::nullopt);
  return item;
}

// They keep the names that the `use` gave them, unless the step's C++ has a use for one.
std::vector<std::string> Relocation::tag_names_for(const ir::Step& step) const {
  if (tag_ == 0) return {};
  std::set<std::string, std::less<>> taken(step.variables.begin(), step.variables.end());
  const auto take_words = [&](const ir::Code& code) {
    for (const std::string_view token : syntax::cpp_tokens(code.text)) taken.emplace(token);
  };
  take_words(step.body);
  for (const ir::Read& read : step.reads) {
    taken.insert(read.name);
    if (read.fallback) take_words(read.fallback->code);
  }
  for (const ir::Write& write : step.writes) taken.insert(write.name);
  const ir::Scope& scope = used_.graph.scopes[step.scope];
  for (const auto& integer : scope.integers) taken.insert(integer.name);
  for (const auto& typed : scope.typed) taken.insert(typed.name);
  for (const auto& alias : scope.aliases) taken.insert(alias.name);

  std::vector<std::string> names = used_.instances.variables;
  for (std::string& name : names) {
    while (!taken.insert(name).second) name += '_';
  }
  return names;
}

ir::Step Relocation::operator()(ir::Step step) const {
  const std::vector<std::string> tag = tag_names_for(step);
  step.variables.insert(step.variables.begin(), tag.begin(), tag.end());
  step.name = qualified(step.name);
  step.domain = ir::all({used_.instances.domain, moved(step.domain, 1)});
  step.scope += first_scope_;
  for (ir::Read& read : step.reads) {
    for (ir::Choice& choice : read.choices) {
      choice.reference = moved(choice.reference, 1);
      if (choice.condition) choice.condition = moved(*choice.condition, 1);
    }
  }
  for (ir::Write& write : step.writes) {
    write.reference = moved(write.reference, 1);
    write.condition = moved(write.condition, 1);
  }
  return step;
}

// A tile lies within one instance, so each of the tag's spans holds one value.
ir::CoarseStep Relocation::operator()(ir::CoarseStep coarse) const {
  coarse.step += first_step_;
  coarse.scope += first_scope_;
  coarse.condition = moved(coarse.condition, 2);
  for (int variable = tag_ - 1; variable >= 0; --variable) {
    const std::size_t number = coarse.bounds.size();
    coarse.bounds.insert(coarse.bounds.begin(), {fmt::format("cnc_first{}", number), fmt::format("cnc_end{}", number)});
    coarse.condition =
        ir::all({coarse.condition, ir::equal(ir::variable(2 * variable + 1),
                                             ir::add(ir::variable(2 * variable), ir::Expr::constant(1)))});
  }
  for (ir::CoarseStep::Block& block : coarse.blocks) {
    if (block.source) block.source = moved(*block.source, 2);
    if (block.target) block.target = moved(*block.target, 2);
  }
  return coarse;
}

ir::TileDirective Relocation::operator()(ir::TileDirective tile) const {
  tile.step += first_step_;
  for (ir::Expr& axis : tile.axes) axis = moved(axis, 1);
  for (ir::Expr& size : tile.sizes) size = moved(size, 1);
  if (!tile.sizes.empty()) tile.sizes.insert(tile.sizes.begin(), tag_, ir::Expr::constant(1));
  if (tile.axes.empty()) return tile;
  for (int variable = 0; variable < tag_; ++variable)
    tile.axes.insert(tile.axes.begin() + variable, ir::variable(variable));
  tile.outer_axes += tag_;
  return tile;
}

ir::PlaceDirective Relocation::operator()(ir::PlaceDirective place) const {
  place.step += first_step_;
  for (ir::PlaceDirective::Axis& axis : place.axes) axis.run = moved(axis.run, 1);
  place.axes.insert(place.axes.begin(), tag_, ir::PlaceDirective::Axis{});
  return place;
}

}  // namespace cncc::sema
