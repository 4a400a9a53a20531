// Builds the tree of stages. A cycle of steps becomes one stage if it has two axes to tile, or needs only one;
// otherwise its first axis is sequential, and what that leaves level is scheduled again.
#include "passes/schedule.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "cnc/stage.hpp"
#include "ir/print.hpp"
#include "passes/aligned_band.hpp"
#include "passes/coarse.hpp"
#include "passes/directives.hpp"
#include "passes/joined_loops.hpp"
#include "passes/rounds.hpp"
#include "passes/sites.hpp"
#include "passes/solved_axes.hpp"
#include "poly/export.hpp"
#include "poly/lattice.hpp"
#include "poly/watchdog.hpp"

namespace cncc::passes {
namespace {

using Kind = cnc::AxisPlan::Kind;

constexpr int most_fused = 8;    // More statements in a tile crowd each other out of the cache.
constexpr int most_solved = 12;  // isl's scheduler is too slow for a second opinion on more.
constexpr int most_splits = 2;
constexpr Index narrowest_axis = 32;
constexpr std::size_t most_pieces = 16;
constexpr std::chrono::seconds time_per_group{10};
constexpr std::chrono::milliseconds time_per_statement{250};

// Where a group stands in the tree.
struct Position {
  std::vector<int> path;
  std::vector<cnc::AxisPlan> axes;
  std::vector<std::string> notes;
  int splits = 0;
};

Axis constant_axis(const Group& group, const std::vector<int>& order) {
  Axis axis(group.statements.size());
  for (int position = 0; position < group.size(); ++position) {
    axis[order[position]] = poly::linear_form(group.statements[order[position]].domain.space(), {}, position);
  }
  return axis;
}

// For each statement, a variable that its axes do not determine, or zero.
Axis completing_axis(const Group& group) {
  Axis axis;
  for (const Statement& statement : group.statements) {
    isl::pw_aff& form = axis.emplace_back(statement.domain.space().zero_aff_on_domain());
    for (int variable = statement.variables() - 1; variable >= 0; --variable) {
      const isl::aff candidate = poly::coordinate_form(statement.domain.space(), variable);
      if (statement.gains_from(candidate)) form = candidate;
    }
  }
  return axis;
}

// Each statement's first free variable, up or down: the loop that steps of unlike shapes most often share.
std::optional<Axis> leading_axis(const Group& group) {
  Axis axis = completing_axis(group);
  if (!group.gains_from(axis)) return std::nullopt;
  if (auto upwards = shifted_forwards(group, axis, group.dominant())) return upwards;
  for (isl::pw_aff& form : axis) form = form.neg();
  return shifted_forwards(group, axis, group.dominant());
}

// Whether tiles of the band could run side by side: an axis after the first must be more than a few steps wide.
bool has_wavefront(const Group& group, const std::vector<Axis>& band) {
  if (band.size() < 2) return false;
  const int main = group.dominant();
  const isl::set& domain = group.statements[main].domain;
  const isl::map level =
      poly::call(isl_pw_aff_eq_map, band[0][main], band[0][main]).intersect_domain(domain).intersect_range(domain);
  return std::any_of(band.begin() + 1, band.end(), [&](const Axis& axis) {
    const isl::map value = axis[main].as_map();
    return Distances(level, value, value).minimum({1}).value_or(-narrowest_axis) <= -narrowest_axis;
  });
}

std::vector<int> topological_order(const Group& group) {
  std::vector<int> order;
  for (const std::vector<int>& component : group.components()) order.push_back(component.front());
  return order;
}

// Cuts each domain where the links into it begin and end.
Group split_domains(const Group& group) {
  Group split;
  std::vector<std::vector<int>> parts(group.statements.size());
  for (int index = 0; index < group.size(); ++index) {
    std::vector<isl::set> pieces{group.statements[index].domain};
    const auto cut = [&](const isl::set& blade) {
      for (std::size_t piece = pieces.size(); piece-- > 0 && pieces.size() < most_pieces;) {
        if (pieces[piece].is_subset(blade) || pieces[piece].is_disjoint(blade)) continue;
        pieces.push_back(pieces[piece].subtract(blade).coalesce());
        pieces[piece] = pieces[piece].intersect(blade).coalesce();
      }
    };
    for (const Link& link : group.links) {
      if (link.to == index) link.relation.range().coalesce().foreach_basic_set(cut);
    }
    for (const isl::set& piece : pieces) {
      parts[index].push_back(split.size());
      split.statements.emplace_back(group.statements[index]).domain = piece;
    }
  }
  for (const Link& link : group.links) {
    for (const int from : parts[link.from]) {
      for (const int to : parts[link.to]) {
        const isl::map relation =
            link.relation.intersect_domain(split.statements[from].domain).intersect_range(split.statements[to].domain);
        if (!relation.is_empty()) split.links.push_back({from, to, relation});
      }
    }
  }
  return split;
}

class Scheduler {
 public:
  Scheduler(const poly::Model& model, Schedule& schedule, unsigned long budget, bool plain)
      : model_(model),
        flow_(schedule.flow),
        stages_(schedule.stages),
        directives_(model, flow_),
        budget_(budget),
        plain_(plain) {}

  // `position.path` ends in the number of the group's first component, and is left at the next free one.
  void schedule_components(const Group& group, Position& position) {
    if (plain_) {
      schedule_plainly(group, position);
      return;
    }
    const std::vector<std::vector<int>> components = group.components();
    for (std::size_t next = 0; next < components.size();) {
      std::vector<int> members = components[next++];
      within_limits(group.subset(members), [&] {
        while (next < components.size() && fuses(group, members, components[next])) {
          members.insert(members.end(), components[next].begin(), components[next].end());
          ++next;
        }
        schedule_group(group.subset(members), position);
      });
    }
  }

 private:
  void within_limits(const Group& group, const std::function<void()>& work) const {
    try {
      const poly::Budget budget(model_.context().ctx(), budget_ * group.size());
      const poly::Watchdog watchdog(model_.context().ctx(), time_per_group + time_per_statement * group.size());
      work();
    } catch (const isl::exception&) {
      // A spent budget can also surface as a null object, one call later.
      throw too_complex(group, "takes too long to find");
    } catch (const std::overflow_error&) {
      throw too_complex(group, "needs numbers of more than 64 bits");
    }
  }

  void schedule_plainly(const Group& group, Position& position) {
    std::vector<Cluster> clusters;
    if (group.size() == 0) return;
    within_limits(group, [&] { clusters = join_loops(group, [&](const Group& part) { return plain_rounds(part); }); });
    for (const Cluster& cluster : clusters) {
      const Group part = group.subset(cluster.members);
      within_limits(part, [&] {
        if (cluster.rounds) {
          peel(part, *cluster.rounds, position, "each round needs the one before");
        } else {
          schedule_group(part, position);
        }
      });
    }
  }

  std::optional<Axis> plain_rounds(const Group& group) {
    const std::vector<Axis> band = widest_band(group);
    if (std::optional<Axis> rounds = round_axis(model_, flow_, group, band)) return rounds;
    if (band.size() != 1) return std::nullopt;
    Group rest = group;
    rest.append(band.front());
    return rest.exhausted() && rest.acyclic() ? std::nullopt : std::optional(band.front());
  }

  [[nodiscard]] const Action& main_action(const Group& group) const {
    return flow_.actions[group.statements[group.dominant()].action];
  }

  [[nodiscard]] ScheduleError too_complex(const Group& group, std::string_view why) const {
    const Action& action = flow_.actions[group.statements.front().action];
    return {ScheduleError::Kind::too_complex, action.range, fmt::format("the order of ({}) {}", action.name, why),
            "simplify its conditions and indices, or split the step"};
  }

  // Steps share a tile when one feeds the other from near by, and no axis is lost.
  [[nodiscard]] bool fuses(const Group& group, std::vector<int> members, const std::vector<int>& next) const {
    const auto joins = [&](const Link& link) {
      return std::ranges::count(members, link.from) > 0 && std::ranges::count(next, link.to) > 0;
    };
    if (members.size() + next.size() > most_fused || std::ranges::none_of(group.links, joins)) return false;
    const std::size_t variables = main_action(group.subset(members)).variables.size();
    if (main_action(group.subset(next)).variables.size() != variables) return false;

    members.insert(members.end(), next.begin(), next.end());
    Group fused = group.subset(members);
    const auto combines = [&](const Statement& statement) { return flow_.actions[statement.action].step < 0; };
    if (!directives_.directed_steps(fused).empty() || std::ranges::any_of(fused.statements, combines)) return false;
    const Band band = aligned_band(flow_, fused);
    if (!band.uniform) return false;
    // Two sweeps that each have an axis to vectorise would leave only a diagonal between them.
    const auto has_free_axis = [&](const Group& part) {
      return std::ranges::any_of(aligned_band(flow_, part).axes,
                                 [&](const Axis& axis) { return !carries(part.links, axis); });
    };
    const auto sweeps = [&](const Group& part) { return !part.acyclic() && has_free_axis(part); };
    if (sweeps(group.subset(next)) && sweeps(group.subset({members.begin(), members.end() - std::ssize(next)})) &&
        !has_free_axis(fused)) {
      return false;
    }
    for (const Axis& axis : band.axes) fused.append(axis);
    return fused.exhausted() && fused.acyclic();
  }

  void schedule_group(const Group& group, Position& position) {
    const std::optional<int> fixed = directives_.fixed_statement(group);
    if (fixed) {
      schedule_as_directed(group, *fixed, position);
      return;
    }
    const std::vector<int> directed = directives_.directed_steps(group);
    const std::vector<Axis> band = widest_band(group);
    if (directed.size() <= 1 && finish_stage(group, band, position, /*must_exhaust=*/!has_wavefront(group, band)))
      return;
    if (!band.empty()) {
      peel(group, band.front(), position,
           directed.size() > 1 ? "steps with separate lines meet in every round of it"
                               : "values flow both ways along every axis inside it");
      return;
    }
    if (directed.size() > 1) throw directives_.inseparable(directed);
    schedule_in_pieces(group, position);
  }

  std::vector<Axis> widest_band(const Group& group) {
    std::vector<Axis> band = aligned_band(flow_, group).axes;
    Group rest = group;
    for (const Axis& axis : band) rest.append(axis);
    if (rest.exhausted() && rest.acyclic()) return band;
    if (const std::optional<Axis> leading = band.empty() ? leading_axis(group) : std::nullopt) band = {*leading};
    if (!band.empty() && (group.size() > most_solved || solver_gave_up_)) return band;

    const std::optional<SolvedAxes> solved = solve_axes(group, model_.context(), solver_gave_up_);
    if (solved && (solved->band > std::ssize(band) || rest.exhausted())) {
      band.assign(solved->axes.begin(), solved->axes.begin() + solved->band);
    }
    return band;
  }

  void schedule_in_pieces(const Group& group, Position& position) {
    const Group pieces = split_domains(group);
    if (position.splits == most_splits || pieces.size() == group.size()) {
      if (solver_gave_up_) throw too_complex(group, "takes too long to find");
      const Action& action = main_action(group);
      throw ScheduleError{ScheduleError::Kind::unschedulable, action.range,
                          fmt::format("no piecewise affine order runs ({})", action.name),
                          "split the step by `where` into parts that each run in one direction"};
    }
    ++position.splits;
    schedule_components(pieces, position);
    --position.splits;
  }

  void schedule_as_directed(const Group& group, int fixed, Position& position) {
    const Directives::Pending pending = directives_.pending(group.statements[fixed]);
    const std::vector<int> directed = directives_.directed_steps(group);
    std::vector<Axis> band;
    std::vector<bool> reversed;
    for (const isl::pw_aff& form : pending.axes) {
      const auto extended = directives_.extend(group, fixed, form);
      if (!extended) break;
      if (pending.sequential > 0) {
        peel(group, extended->axis, position, "its size in the `tile` line is 1", extended->reversed);
        return;
      }
      band.push_back(extended->axis);
      reversed.push_back(extended->reversed);
    }
    const bool legal = band.size() == pending.axes.size();
    if (legal && directed.size() == 1 && finish_stage(group, band, position, /*must_exhaust=*/false, reversed)) return;

    // The line may describe the inside of a loop that it does not name.
    const std::vector<Axis> free_band = widest_band(group);
    if (free_band.empty() && legal && directed.size() == 1) schedule_in_pieces(group, position);
    Statement named = group.statements[fixed];
    named.axes.insert(named.axes.end(), pending.axes.begin(), pending.axes.end());
    if (!free_band.empty() && named.gains_from(free_band.front()[fixed])) {
      peel(group, free_band.front(), position, "the `tile` line describes its inside");
    } else if (!legal) {
      throw directives_.illegal(group, fixed, pending.axes[band.size()]);
    } else if (directed.size() > 1) {
      throw directives_.inseparable(directed);
    } else if (!free_band.empty()) {
      throw directives_.illegal(group, fixed, pending.axes.back());
    }
  }

  void peel(Group group, const Axis& axis, Position& position, std::string_view reason, bool reversed = false) {
    if (position.axes.size() == cnc::max_axes) throw too_complex(group, "needs too many nested loops");
    Position inside = position;
    inside.path.push_back(0);
    inside.axes.push_back({.name = {}, .kind = Kind::sequential, .carries = true, .reversed = reversed});
    inside.notes.push_back(fmt::format("axis {} is sequential: {}", axis_name(group.statements[0], axis[0]), reason));
    group.append(axis);
    schedule_components(group, inside);
    ++position.path.back();
  }

  // Orders what is left within a tile. Returns false if nothing does.
  bool finish_stage(Group group, const std::vector<Axis>& band, Position& position, bool must_exhaust,
                    const std::vector<bool>& reversed = {}) {
    Stage stage{.path = position.path, .axes = position.axes, .notes = position.notes};
    const std::vector<Link> links = group.links;
    for (std::size_t axis = 0; axis < band.size(); ++axis) {
      stage.axes.push_back({{}, Kind::tiled, carries(links, band[axis]), !reversed.empty() && reversed[axis]});
      group.append(band[axis]);
    }
    const auto finished = [&] { return group.exhausted() && group.acyclic(); };
    if (must_exhaust && !finished()) return false;

    const auto append_whole = [&](const Axis& axis) {
      stage.axes.push_back({.name = {}, .kind = Kind::whole});
      group.append(axis);
    };
    if (!group.acyclic()) {
      const std::optional<SolvedAxes> solved = solve_axes(group, model_.context(), solver_gave_up_);
      if (!solved) return false;
      for (auto axis = solved->axes.begin(); !group.acyclic(); ++axis) append_whole(*axis);
    }
    if (!group.exhausted() && !group.links.empty()) append_whole(constant_axis(group, topological_order(group)));
    while (!group.exhausted()) append_whole(completing_axis(group));
    if (stage.axes.size() > cnc::max_axes) throw too_complex(group, "needs too many nested loops");

    const std::vector<int> order = topological_order(group);
    const int dominant = directives_.fixed_statement(group).value_or(main_statement(group, links));
    stage.statements = group.subset(order).statements;
    stage.dominant = static_cast<int>(std::ranges::find(order, dominant) - order.begin());
    const isl::set points = group.statements[dominant].domain.apply(point_map(group.statements[dominant]));
    for (std::size_t axis = 0; axis < stage.axes.size(); ++axis) {
      stage.axes[axis].name = axis_name(group.statements[dominant], group.statements[dominant].axes[axis]);
      stage.axes[axis].narrow = is_narrow(points, static_cast<int>(axis));
      for (const Statement& each : stage.statements)
        stage.axes[axis].forms.emplace_back(flow_.actions[each.action].name, axis_name(each, each.axes[axis]));
    }
    directives_.apply(stage);
    stages_.push_back(std::move(stage));
    ++position.path.back();
    return true;
  }

  static int main_statement(const Group& group, const std::vector<Link>& links) {
    return Group{group.statements, links}.dominant();
  }

  [[nodiscard]] std::string axis_name(const Statement& statement, const isl::pw_aff& form) const {
    std::vector<std::string> pieces;
    form.foreach_piece([&](const isl::set&, const isl::multi_aff& piece) {
      pieces.push_back(
          ir::to_string(model_.graph(), poly::to_expr(piece.at(0)), flow_.actions[statement.action].variables));
    });
    return fmt::format("{}", fmt::join(pieces, " or "));
  }

  const poly::Model& model_;
  const Dataflow& flow_;
  std::vector<Stage>& stages_;
  Directives directives_;
  unsigned long budget_;  // For each statement.
  bool plain_;
  bool solver_gave_up_ = false;
};

// Steps that never run are left out.
Group whole_graph(const Dataflow& flow) {
  Group all;
  std::vector<int> running;
  for (int action = 0; action < std::ssize(flow.actions); ++action) {
    all.statements.push_back({action, flow.actions[action].domain, {}});
    if (!flow.actions[action].domain.is_empty()) running.push_back(action);
  }
  for (const ActionDependence& dependence : flow.dependences) {
    if (!dependence.relation.is_empty())
      all.links.push_back({dependence.producer, dependence.consumer, dependence.relation});
  }
  return all.subset(running);
}

std::shared_ptr<const Schedule> make_schedule(const poly::Model& model, unsigned long budget, bool plain) {
  auto result = std::make_shared<Schedule>();
  result->flow = make_dataflow(model);
  Position root{.path = {0}};
  Scheduler(model, *result, budget, plain).schedule_components(whole_graph(result->flow), root);
  prove_coarse_steps(model, *result);
  return result;
}

}  // namespace

std::shared_ptr<const Schedule> schedule(const poly::Model& model, unsigned long budget) {
  return make_schedule(model, budget, /*plain=*/false);
}

std::shared_ptr<const Schedule> plain_schedule(const poly::Model& model, unsigned long budget) {
  return make_schedule(model, budget, /*plain=*/true);
}

}  // namespace cncc::passes
