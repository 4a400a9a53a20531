#include "cuts/parts.hpp"

#include <map>

namespace cnc {

Parts::Parts(const Problem& problem) : problem_(problem), part_of_(problem.stages.size(), -1) {
  std::map<int, Part> by_position;
  for (int stage = 0; stage < std::ssize(problem.stages); ++stage) {
    if (!problem.stages[stage].pieces.empty()) by_position[problem.plan.stages[stage].path[0]].stages.push_back(stage);
  }
  for (auto& [position, part] : by_position) {
    for (const int stage : part.stages) part_of_[stage] = size();
    parts_.push_back(std::move(part));
  }
  for (const Channel& channel : problem.channels) {
    const ChannelPlan& ends = *channel.plan;
    const int item = problem.plan.stages[ends.from_stage].buffers[ends.from_buffer].item;
    for (const Relation& flow : channel.flows) {
      links_.push_back({&ends, &flow, item, part_of_[ends.from_stage], part_of_[ends.to_stage],
                        problem.plan.items[item].reducer >= 0});
    }
  }
}

double Parts::volume_of(int part) const {
  double points = 0;
  for (const int stage : parts_[part].stages) points += volume(problem_.stages[stage].bounds);
  return points;
}

void Parts::set_axis(int part, int axis, bool downwards) {
  Part& own = parts_[part];
  own.axis = axis;
  own.downwards = downwards;
  own.values = axis < 0 ? Interval{0, 0} : Interval{unbounded, -unbounded};
  for (const int stage : axis < 0 ? std::vector<int>{} : own.stages) {
    const Box& bounds = problem_.stages[stage].bounds;
    own.values = {std::min(own.values.lo, bounds.lo[axis]), std::max(own.values.hi, bounds.hi[axis])};
  }
}

Cut Parts::end() const {
  Cut cut(parts_.size());
  std::ranges::transform(parts_, cut.begin(), &Part::length);
  return cut;
}

Box Parts::points(int stage, Rounds rounds) const {
  const Part& part = parts_[part_of_[stage]];
  Box box = problem_.stages[stage].bounds;
  if (part.axis < 0) return box;
  box.lo[part.axis] = part.downwards ? part.values.hi - rounds.end + 1 : part.values.lo + rounds.begin;
  box.hi[part.axis] = box.lo[part.axis] + (rounds.end - rounds.begin) - 1;
  return box;
}

Rounds Parts::rounds_of(int part, const Box& points) const {
  const Part& own = parts_[part];
  if (own.axis < 0) return {0, 1};
  const Index begin = own.downwards ? own.values.hi - points.hi[own.axis] : points.lo[own.axis] - own.values.lo;
  return {begin, begin + extent(points, own.axis)};
}

std::optional<Ends> Parts::between(const Link& link, Rounds writers, Rounds readers) const {
  if (writers.empty() || readers.empty()) return std::nullopt;
  Ends ends{link.flow->bounds().cells, points(link.channel->from_stage, writers),
            points(link.channel->to_stage, readers)};
  return link.flow->narrow(ends.cells, ends.writer, ends.reader) ? std::optional(ends) : std::nullopt;
}

Index Parts::available(int part, const Cut& cut, bool trusts_feeders) const {
  Index limit = parts_[part].length();
  for (const Link& link : links_) {
    if (link.to != part || link.from == part || (trusts_feeders && parts_[link.from].role == Part::Role::feeder))
      continue;
    if (const std::optional<Ends> waiting = between(link, rest(link.from, cut), rest(part, cut)))
      limit = std::min(limit, rounds_of(part, waiting->reader).begin);
  }
  return limit;
}

Index Parts::needed(int part, const Cut& cut) const {
  Index limit = cut[part];
  for (const Link& link : links_) {
    if (link.from != part || link.to == part) continue;
    if (const std::optional<Ends> missing = between(link, rest(part, cut), {0, cut[link.to]}))
      limit = std::max(limit, rounds_of(part, missing->writer).end);
  }
  return limit;
}

}  // namespace cnc
