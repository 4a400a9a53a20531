// Lowers `tile` and `place`.
#include <fmt/core.h>

#include <algorithm>

#include "ir/expressions.hpp"
#include "sema/unit.hpp"
#include "support/limits.hpp"

namespace cncc::sema {
namespace {

std::optional<int> find_directed_step(Unit& unit, const syntax::Text& name) {
  // A `use` that failed has declared no steps.
  const bool may_be_lost = name.text.find('.') != std::string::npos && unit.diagnostics.has_errors();
  if (may_be_lost && !unit.steps.declaration(name.text)) return std::nullopt;
  return unit.steps.find(name);
}

ir::Expr lower_positive(Unit& unit, const syntax::Expression& expression, std::string_view what) {
  ir::Expr value = unit.values.integer(expression).value_or(ir::Expr::constant(1));
  if (ir::is_constant(value) && value.value < 1) {
    unit.diagnostics.report(Code::bad_directive, expression.range,
                            fmt::format("{} must be at least 1, and is {}", what, value.value));
  }
  return value;
}

// A line overrides that of a used file, but not another of its own file.
template <class Directive>
void add_directive(Unit& unit, std::vector<Directive>& all, Directive directive, std::string_view keyword) {
  const auto earlier = std::ranges::find(all, directive.step, &Directive::step);
  if (earlier == all.end()) {
    all.push_back(std::move(directive));
  } else if (earlier->range.file != directive.range.file) {
    *earlier = std::move(directive);
  } else {
    unit.diagnostics.report({Code::bad_directive,
                             directive.range,
                             fmt::format("({}) has two '{}' lines", unit.graph.steps[directive.step].name, keyword),
                             {},
                             {{earlier->range, "this is the first"}}});
  }
}

void lower_tile(Unit& unit, const syntax::Tile& tile) {
  const std::optional<int> step = find_directed_step(unit, tile.step);
  if (!step) return;
  ir::TileDirective result{*step, {}, {}, tile.range};
  for (const syntax::Expression& axis : tile.axes) {
    result.axes.push_back(unit.values.integer(axis, unit.graph.steps[*step].variables).value_or(ir::Expr{}));
  }
  for (const syntax::Expression& size : tile.sizes) result.sizes.push_back(lower_positive(unit, size, "a tile size"));

  if (std::max(tile.axes.size(), tile.sizes.size()) > limits::dimensions) {
    unit.diagnostics.report(Code::limit, tile.range, fmt::format("a tile has at most {} axes", limits::dimensions));
  } else if (!tile.axes.empty() && !tile.sizes.empty() && tile.axes.size() != tile.sizes.size()) {
    unit.diagnostics.report(Code::arity, tile.range,
                            fmt::format("this has {} but {}", count_of(tile.axes.size(), "axis", "axes"),
                                        count_of(tile.sizes.size(), "size", "sizes")));
  }
  add_directive(unit, unit.graph.tiles, std::move(result), "tile");
}

void lower_place(Unit& unit, const syntax::Place& place) {
  using Spread = cnc::Distribution::Kind;
  const std::optional<int> step = find_directed_step(unit, place.step);
  if (!step) return;
  ir::PlaceDirective result{*step, {}, place.range};
  for (const syntax::Place::Axis& axis : place.axes) {
    ir::PlaceDirective::Axis& lowered = result.axes.emplace_back();
    if (axis.kind != "*") lowered.kind = axis.kind == "block" ? Spread::block : Spread::cyclic;
    if (axis.run) lowered.run = lower_positive(unit, *axis.run, "the length of a cyclic run");
  }
  add_directive(unit, unit.graph.places, std::move(result), "place");
}

}  // namespace

void lower_directives(Unit& unit) {
  for (const syntax::Tile& tile : unit.file.tiles) lower_tile(unit, tile);
  for (const syntax::Place& place : unit.file.places) lower_place(unit, place);
}

}  // namespace cncc::sema
