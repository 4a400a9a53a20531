#include "phases/phase_order.hpp"

#include <optional>

namespace cnc {
namespace {

// A stage, or a sequential loop around other parts.
struct ProgramPart {
  std::vector<int> stages;  // All that it holds.
  std::vector<ProgramPart> children;
};

std::vector<ProgramPart> parts_at(const Problem& problem, std::size_t level, std::vector<int> stages) {
  const auto position = [&](int stage) { return problem.plan.stages[stage].path[level]; };
  std::ranges::stable_sort(stages, {}, position);
  std::vector<ProgramPart> parts;
  for (const int stage : stages) {
    if (parts.empty() || position(parts.back().stages.front()) != position(stage)) parts.emplace_back();
    parts.back().stages.push_back(stage);
  }
  for (ProgramPart& part : parts) {
    if (problem.plan.stages[part.stages.front()].path.size() > level + 1)
      part.children = parts_at(problem, level + 1, part.stages);
  }
  return parts;
}

// Whether the piece has the same shape in all its phases.
bool is_steady(const Relation& piece, int sequential) {
  return std::ranges::none_of(piece.constraints(), [&](const Constraint& constraint) {
    return !constraint.terms.empty() && constraint.terms.front().variable < sequential;
  });
}

class PhaseWalker {
 public:
  PhaseWalker(const Problem& problem, const std::function<void(const Phase&)>& visit)
      : problem_(problem), visit_(visit) {}

  // Returns whether it found a phase.
  bool walk(const std::vector<ProgramPart>& parts, int level) {
    bool found = false;
    for (const ProgramPart& part : parts)
      found |= part.children.empty() ? visit_stage(part.stages.front()) : loop(part, level);
    return found;
  }

 private:
  // The values from `from` on at which the loop may have points.
  [[nodiscard]] std::optional<Interval> remaining(const ProgramPart& part, int level, Index from) const {
    std::optional<Interval> values;
    for (const int index : part.stages) {
      const StageSpace& stage = problem_.stages[index];
      Box box = stage.bounds;
      for (int axis = 0; axis < level; ++axis) box.lo[axis] = box.hi[axis] = rounds_[axis];
      box.lo[level] = from;
      if (from > box.hi[level] || !stage.clip(box)) continue;
      const Interval own{box.lo[level], box.hi[level]};
      values = Interval{std::min(own.lo, values.value_or(own).lo), std::max(own.hi, values.value_or(own).hi)};
    }
    return values;
  }

  bool loop(const ProgramPart& part, int level) {
    bool found = false;
    std::optional<Interval> values = remaining(part, level, -largest_coordinate);
    while (values && values->lo <= values->hi) {
      rounds_[level] = values->lo++;
      if (walk(part.children, level + 1)) {
        found = true;
      } else {
        values = remaining(part, level, values->lo);
      }
    }
    return found;
  }

  bool visit_stage(int index) {
    const StageSpace& stage = problem_.stages[index];
    Hull hull;
    double points = 0;
    for (const Relation& piece : stage.pieces) {
      Box box = piece.bounds().cells;
      bool inside = true;
      for (int axis = 0; axis < stage.sequential; ++axis) {
        inside = inside && box.lo[axis] <= rounds_[axis] && rounds_[axis] <= box.hi[axis];
        box.lo[axis] = box.hi[axis] = rounds_[axis];
      }
      if (!inside || (!is_steady(piece, stage.sequential) && !piece.narrow(box))) continue;
      hull.add(box);
      points += volume(box);
    }
    if (hull.any) visit_({index, hull.box, std::min(points, volume(hull.box))});
    return hull.any;
  }

  const Problem& problem_;
  const std::function<void(const Phase&)>& visit_;
  Point rounds_{};
};

}  // namespace

void for_each_phase(const Problem& problem, const std::function<void(const Phase&)>& visit) {
  std::vector<int> stages;
  for (int stage = 0; stage < std::ssize(problem.stages); ++stage) {
    if (!problem.stages[stage].pieces.empty()) stages.push_back(stage);
  }
  PhaseWalker(problem, visit).walk(parts_at(problem, 0, stages), 0);
}

}  // namespace cnc
