#include "cuts/roles.hpp"

#include <cmath>

namespace cnc {
namespace {

using Role = Part::Role;

// Gives the part the axis on which its share of the rounds is nearest to one half, if any is `margin` from both ends.
bool keep_pace(Parts& parts, int part, double margin, const std::function<Index()>& rounds_at_half) {
  const StageSpace& stage = parts.problem().stages[parts[part].stages[0]];
  std::pair<int, bool> best{-1, false};
  double nearest = 0.5 - margin;
  for (int axis = 0; axis < (stage.sequential > 0 ? 1 : stage.tiled); ++axis) {
    for (const bool downwards : {false, true}) {
      if (downwards && stage.plan->axes[axis].carries) continue;
      parts.set_axis(part, axis, downwards);
      const double off =
          std::abs(static_cast<double>(rounds_at_half()) / static_cast<double>(parts[part].length()) - 0.5);
      if (off >= nearest) continue;
      nearest = off;
      best = {axis, downwards};
    }
  }
  parts.set_axis(part, best.first, best.second);
  return best.first >= 0;
}

bool feeds_loop(const Parts& parts, int part) {
  std::vector<bool> reached(parts.size());
  reached[part] = true;
  for (int next = part + 1; next < parts.size(); ++next) {
    reached[next] =
        std::ranges::any_of(parts.links(), [&](const Link& link) { return link.to == next && reached[link.from]; });
    if (reached[next] && loop_axis(parts.first_stage(next)) >= 0) return true;
  }
  return false;
}

// A loop that could run nearly all its rounds at once, or almost none, would have no pause as a follower.
void lead_or_follow(Parts& parts, int part) {
  constexpr double loop_margin = 0.125;
  const int axis = loop_axis(parts.first_stage(part));
  int leader = -1;
  for (const Link& link : parts.links()) {
    if (link.to == part && link.from != part) leader = std::max(leader, parts[link.from].leader);
  }
  if (leader >= 0) {
    const Cut half = halfway(parts, leader);
    const auto available = [&] { return parts.available(part, half, /*trusts_feeders=*/true); };
    if (keep_pace(parts, part, axis < 0 ? 0 : loop_margin, available) || axis < 0) {
      parts[part].role = Role::follower;
      parts[part].leader = leader;
      return;
    }
  }
  if (axis < 0 || (axis > 0 && leader < 0 && feeds_loop(parts, part))) return;
  parts[part].role = Role::leader;
  parts[part].leader = part;
  parts.set_axis(part, axis);
}

void feed(Parts& parts, int part) {
  int leader = parts.size();
  for (const Link& link : parts.links()) {
    if (link.from == part && parts[link.to].leader >= 0) leader = std::min(leader, parts[link.to].leader);
  }
  if (leader == parts.size()) return;
  Cut half = halfway(parts, leader);
  half[part] = 0;
  keep_pace(parts, part, 0, [&] { return parts.needed(part, half); });
  parts[part].leader = leader;
}

}  // namespace

int loop_axis(const StagePlan& stage) {
  const auto loop = std::ranges::find_if(stage.axes, [](const AxisPlan& axis) {
    return axis.kind == AxisPlan::Kind::sequential ||
           (axis.kind == AxisPlan::Kind::tiled && axis.carries && !axis.narrow);
  });
  return loop == stage.axes.end() ? -1 : static_cast<int>(loop - stage.axes.begin());
}

void assign_roles(Parts& parts) {
  for (int part = 0; part < parts.size(); ++part) lead_or_follow(parts, part);
  for (int part = parts.size() - 1; part >= 0; --part) {
    if (parts[part].role == Role::feeder) feed(parts, part);
  }
}

Cut keeping_pace(const Parts& parts, Cut cut, int leader, Index rounds, const Rounding& rounded) {
  const auto move = [&](int part, Index wanted, bool upwards) {
    if (wanted > cut[part]) cut[part] = std::max(cut[part], rounded ? rounded(part, wanted, upwards) : wanted);
  };
  cut[leader] = rounds;
  for (int part = 0; part < parts.size(); ++part) {
    if (parts[part].role == Role::follower && parts[part].leader <= leader)
      move(part, parts.available(part, cut, /*trusts_feeders=*/true), false);
  }
  for (int part = parts.size() - 1; part >= 0; --part) {
    if (parts[part].role != Role::feeder) continue;
    const bool ends = parts[part].leader == leader && rounds == parts[leader].length();
    move(part, ends ? parts[part].length() : parts.needed(part, cut), true);
  }
  // A feeder may have run ahead, and totals are easier to keep than partial values.
  for (int part = 0; part < parts.size(); ++part) {
    if (parts[part].role == Role::feeder && combines_only(parts.first_stage(part)))
      move(part, parts.available(part, cut, /*trusts_feeders=*/false), false);
  }
  return cut;
}

Cut halfway(const Parts& parts, int leader) {
  Cut cut = parts.start();
  for (int earlier = 0; earlier < leader; ++earlier) {
    if (parts[earlier].role == Role::leader) cut = keeping_pace(parts, cut, earlier, parts[earlier].length());
  }
  return keeping_pace(parts, cut, leader, parts[leader].length() / 2);
}

}  // namespace cnc
