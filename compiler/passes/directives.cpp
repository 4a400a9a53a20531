#include "passes/directives.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "ir/print.hpp"
#include "passes/aligned_band.hpp"
#include "passes/solved_axes.hpp"
#include "poly/export.hpp"
#include "sema/names.hpp"

namespace cncc::passes {
namespace {

using Kind = cnc::AxisPlan::Kind;

int leading_ones(const std::vector<ir::Expr>& sizes) {
  return static_cast<int>(
      std::ranges::find_if(sizes, [](const ir::Expr& size) { return size != ir::Expr::constant(1); }) - sizes.begin());
}

isl::pw_aff mirrored(const isl::pw_aff& form) { return form.neg().add_constant(-1); }

// Puts each other statement at the latest of its producers or, with none, at the earliest of its consumers.
std::optional<Axis> following_links(const Group& group, int anchor, const isl::pw_aff& form) {
  Axis axis(group.statements.size());
  axis[anchor] = form;
  for (int placed = 1; placed < group.size(); ++placed) {
    const auto link = std::ranges::find_if(
        group.links, [&](const Link& each) { return axis[each.from].is_null() != axis[each.to].is_null(); });
    if (link == group.links.end()) return std::nullopt;
    const bool consumes = axis[link->to].is_null();
    const int statement = consumes ? link->to : link->from;
    const isl::map values = consumes ? link->relation.reverse().apply_range(axis[link->from].as_map())
                                     : link->relation.apply_range(axis[link->to].as_map());
    (consumes ? values.lexmax_pw_multi_aff() : values.lexmin_pw_multi_aff())
        .foreach_piece([&](const isl::set&, const isl::multi_aff& piece) { axis[statement] = piece.at(0); });
  }
  return axis;
}

}  // namespace

const ir::TileDirective* Directives::tile_line(int action) const {
  const auto& lines = model_.graph().tiles;
  const auto found = std::ranges::find(lines, flow_.actions[action].step, &ir::TileDirective::step);
  return found == lines.end() ? nullptr : &*found;
}

const ir::PlaceDirective* Directives::place_line(int action) const {
  const auto& lines = model_.graph().places;
  const auto found = std::ranges::find(lines, flow_.actions[action].step, &ir::PlaceDirective::step);
  return found == lines.end() ? nullptr : &*found;
}

std::vector<int> Directives::directed_steps(const Group& group) const {
  std::vector<int> steps;
  for (const Statement& statement : group.statements) {
    const bool directed = tile_line(statement.action) != nullptr || place_line(statement.action) != nullptr;
    if (directed && std::ranges::count(steps, statement.action) == 0) steps.push_back(statement.action);
  }
  return steps;
}

std::optional<int> Directives::fixed_statement(const Group& group) const {
  for (int statement = 0; statement < group.size(); ++statement) {
    const ir::TileDirective* line = tile_line(group.statements[statement].action);
    if (line != nullptr && !line->axes.empty()) return statement;
  }
  return std::nullopt;
}

Directives::Pending Directives::pending(const Statement& statement) const {
  const ir::TileDirective& line = *tile_line(statement.action);
  Pending pending;
  for (int axis = 0; axis < std::ssize(line.axes); ++axis) {
    const isl::pw_aff form = model_.value(line.axes[axis], statement.variables());
    const bool sequential = axis < std::max(line.outer_axes, leading_ones(line.sizes));
    const auto same = [&](const isl::pw_aff& had) {
      return poly::ask(isl_pw_aff_is_cst, had.sub(form)) || poly::ask(isl_pw_aff_is_cst, had.add(form));
    };
    if (sequential && std::ranges::any_of(statement.axes, same)) continue;
    pending.axes.push_back(form);
    if (sequential) ++pending.sequential;
  }
  return pending;
}

std::optional<Axis> Directives::beside(const Group& group, int statement, const isl::pw_aff& form) const {
  if (const auto positions = align(flow_, group, statement)) {
    Axis axis;
    for (int other = 0; other < group.size(); ++other) {
      axis.push_back(form.pullback(poly::to_multi_aff(group.statements[other].domain.space(), (*positions)[other])));
    }
    if (auto legal = shifted_forwards(group, axis, statement)) return legal;
  }
  const auto axis = following_links(group, statement, form);
  return axis ? shifted_forwards(group, *axis, statement) : std::nullopt;
}

// Tiles are the same sets along -1 - e as along e, so a graph may run down the user's axis.
std::optional<Directives::Extended> Directives::extend(const Group& group, int statement,
                                                       const isl::pw_aff& form) const {
  for (const bool reversed : {false, true}) {
    if (auto axis = beside(group, statement, reversed ? mirrored(form) : form)) return Extended{*axis, reversed};
  }
  return std::nullopt;
}

ScheduleError Directives::illegal(const Group& group, int statement, const isl::pw_aff& form) const {
  const Statement& fixed = group.statements[statement];
  const Action& action = flow_.actions[fixed.action];
  const ir::TileDirective& line = *tile_line(fixed.action);
  const auto culprit = std::ranges::find_if(line.axes, [&](const ir::Expr& axis) {
    return poly::ask(isl_pw_aff_plain_is_equal, model_.value(axis, fixed.variables()), form);
  });
  ScheduleError error{
      .kind = ScheduleError::Kind::illegal_tiling,
      .range = line.range,
      .message = fmt::format("tiles of ({}) would wait for each other: values flow both ways along `{}`", action.name,
                             ir::to_string(model_.graph(), *culprit, action.variables)),
      .help = "give the axes before it size 1, or leave out `along`"};

  std::vector<std::string> legal;
  for (const Axis& axis : aligned_band(flow_, group).axes) {
    legal.push_back(ir::to_string(model_.graph(), poly::to_expr(axis[statement].as_aff()), action.variables));
  }
  if (legal.size() > 1) error.help = fmt::format("these axes are legal: along {}", fmt::join(legal, ", "));
  return error;
}

ScheduleError Directives::inseparable(const std::vector<int>& steps) const {
  const ir::TileDirective* line = tile_line(steps[1]);
  return {.kind = ScheduleError::Kind::illegal_tiling,
          .range = line != nullptr ? line->range : place_line(steps[1])->range,
          .message = fmt::format("({}) and ({}) wait for each other, so they cannot be in separate stages",
                                 flow_.actions[steps[0]].name, flow_.actions[steps[1]].name),
          .help = "keep the `tile` and `place` lines of only one of them"};
}

void Directives::apply(Stage& stage) const {
  const auto count = [&](Kind kind) { return std::ranges::count(stage.axes, kind, &cnc::AxisPlan::kind); };
  const auto sequential = count(Kind::sequential);
  const auto tiled = count(Kind::tiled);

  stage.directed = !directed_steps({stage.statements, {}}).empty();
  for (const Statement& statement : stage.statements) {
    const auto wrong_count = [&](const SourceRange& range, const std::string& given) {
      std::vector<std::string> names;
      for (auto axis = sequential; axis < sequential + tiled; ++axis) names.push_back(stage.axes[axis].name);
      return ScheduleError{
          .kind = ScheduleError::Kind::wrong_directive,
          .range = range,
          .message = fmt::format("this line has {}, but the stage of ({}) is tiled along {}", given,
                                 flow_.actions[statement.action].name, sema::count_of(tiled, "axis", "axes")),
          .help = names.empty() ? "" : fmt::format("its tiled axes are {}", fmt::join(names, ", "))};
    };

    const ir::TileDirective* tile = tile_line(statement.action);
    if (tile != nullptr && !tile->sizes.empty()) {
      const auto extra = std::ssize(tile->sizes) - tiled;
      if (extra < 0 || extra > leading_ones(tile->sizes))
        throw wrong_count(tile->range, sema::count_of(tile->sizes.size(), "size", "sizes"));
      stage.default_sizes.assign(tile->sizes.begin() + extra, tile->sizes.end());
    }
    if (const ir::PlaceDirective* place = place_line(statement.action)) {
      const auto first = sequential + tiled - std::ssize(place->axes);
      if (first < 0 || first > sequential)
        throw wrong_count(place->range, sema::count_of(place->axes.size(), "entry", "entries"));
      stage.places.resize(stage.axes.size());
      std::ranges::transform(place->axes, stage.places.begin() + first,
                             [](const ir::PlaceDirective::Axis& axis) { return cnc::PlacePlan{axis.kind, axis.run}; });
    }
  }
}

}  // namespace cncc::passes
