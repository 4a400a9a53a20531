#include "cuts/cuts.hpp"

#include <fmt/core.h>

#include "cuts/roles.hpp"
#include "tiling/sum_order.hpp"

namespace cnc {

Cuts::Cuts(const TileGraph& graph, std::vector<bool> rounding)
    : graph_(graph), rounding_(std::move(rounding)), parts_(graph.problem()) {
  assign_roles(parts_);
  hold_back_sums();
  if (std::ranges::all_of(graph.problem().plan.stages, [](const StagePlan& stage) { return loop_axis(stage) < 0; }))
    obstacle_ = "it has no outer loop, in which each round needs the one before";
}

// A part that adds to a sum which no cut may leave open runs all at once.
void Cuts::hold_back_sums() {
  double most_points = -1;
  for (int leader = 0; leader < parts_.size(); ++leader) {
    if (parts_[leader].role != Part::Role::leader) continue;
    std::optional<std::string> obstacle;
    while (const Link* link = spoiling_link(halfway(parts_, leader))) {
      Part& writer = parts_[link->from];
      if (writer.axis < 0 || link->from == leader) {
        const Plan& plan = parts_.problem().plan;
        obstacle = fmt::format("its tiles add up [{}] across the rounds of its loop{}",
                               plan.items[plan.items[link->item].type].name, plan.plain ? "" : "; try --plan plain");
        parts_.set_axis(leader, -1);
        break;
      }
      const int axis = writer.role == Part::Role::follower ? loop_axis(parts_.first_stage(link->from)) : -1;
      parts_.set_axis(link->from, axis);
      if (axis < 0) continue;
      writer.role = Part::Role::leader;
      writer.leader = link->from;
    }
    const double points = parts_.volume_of(leader);
    if (points > most_points) obstacle_ = obstacle;
    most_points = std::max(most_points, points);
  }
}

int Cuts::leader(const Cut& cut) const {
  for (int part = 0; part < parts_.size(); ++part) {
    if (parts_[part].role == Part::Role::leader && cut[part] < parts_[part].length()) return part;
  }
  return -1;
}

const Link* Cuts::open_sum(int part, const Cut& cut) const {
  const auto found = std::ranges::find_if(
      parts_.links(), [&](const Link& link) { return link.partial && link.to == part && parts_.crosses(link, cut); });
  return found == parts_.links().end() ? nullptr : &*found;
}

// The stage that combines it runs early, and its result is the input of the same sum in the next window. A total starts
// with its input and takes whole phases in order, so that keeps the bits.
bool Cuts::may_stay_open(const Link& link, const Cut& cut) const {
  const StageSpace& combining = parts_.problem().stages[link.channel->to_stage];
  if (combining.sequential > 0 || combining.plan->steps.size() > 1 ||
      combining.buffers[link.channel->to_buffer].reads.size() > 1) {
    return false;
  }
  const bool is_whole = parts_.rest(link.from, cut).empty();
  return std::ranges::all_of(parts_.links(), [&](const Link& other) {
    const bool in_order = other.from >= link.from || parts_.rest(other.from, cut).empty();
    return other.item != link.item ||
           (other.to == link.to &&
            (!rounding_[link.item] ||
             (in_order && (is_whole || parts_.problem().stages[link.channel->from_stage].sequential > 0))));
  });
}

const Link* Cuts::spoiling_link(const Cut& cut) const {
  const auto found = std::ranges::find_if(parts_.links(), [&](const Link& link) {
    return link.partial && parts_.crosses(link, cut) && !may_stay_open(link, cut);
  });
  return found == parts_.links().end() ? nullptr : &*found;
}

// Cutting a tile across its outermost loop leaves each row of a sum as it is.
bool Cuts::needs_whole_tiles(int part) const {
  const StagePlan& stage = parts_.first_stage(part);
  const int axis = parts_[part].axis;
  const bool is_outermost = stage.loops.size() > 1 && stage.loops.front() == axis && !stage.register_blocked &&
                            (stage.wave.empty() || std::ranges::count(stage.wave, 0) + 1 == std::ssize(stage.wave));
  return !stage.coarse.steps.empty() || (!is_outermost && writes_any(stage, rounding_));
}

Index Cuts::at_tile_border(int part, Index rounds, bool upwards) const {
  const Part& own = parts_[part];
  if (own.axis < 0 || rounds == own.length()) return rounds;
  const Tiling& tiling = graph_.tiling(own.stages[0]);
  const Index size = tiling.size(own.axis);
  const Index origin = tiling.origin(own.axis);
  const Index beyond = floor_mod(rounds + (own.downwards ? origin - own.values.hi - 1 : own.values.lo - origin), size);
  return std::clamp<Index>(beyond > 0 && upwards ? rounds - beyond + size : rounds - beyond, 0, own.length());
}

Cut Cuts::after(const Cut& cut, Index rounds) const {
  // A loop is fastest in whole tiles, but need not wait for one.
  const auto rounded = [&](int part, Index wanted, bool upwards) {
    const Index border = at_tile_border(part, wanted, upwards);
    const bool is_loop = !upwards && loop_axis(parts_.first_stage(part)) == parts_[part].axis;
    return needs_whole_tiles(part) || (is_loop && border > cut[part]) ? border : wanted;
  };
  for (Cut from = cut;; rounds *= 2) {
    const int part = leader(from);
    if (part < 0) return parts_.end();
    rounds = std::min(rounds, parts_[part].length() - from[part]);
    Index reached = rounded(part, from[part] + rounds, false);
    if (reached <= from[part]) reached = rounded(part, from[part] + rounds, true);
    Cut next = keeping_pace(parts_, from, part, reached, rounded);
    if (leader(next) < 0) return parts_.end();
    if (keeps_sums(next)) return next;
    if (leader(next) != part) from = next;
  }
}

}  // namespace cnc
