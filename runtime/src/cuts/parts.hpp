// The parts of a plan, and the values that flow between given rounds of them.
//
// A *part* is what stands at the top of a plan: a sequential loop of stages, or one stage. Each has at most one axis
// along which it may be cut, and the values of that axis are its *rounds*, counted from 0 in the order in which they
// run. A *cut* says how many rounds of each part are done.
#pragma once

#include <optional>
#include <vector>

#include "sets/problem.hpp"

namespace cnc {

using Cut = std::vector<Index>;

struct Rounds {
  Index begin = 0;
  Index end = 0;

  [[nodiscard]] bool empty() const { return begin >= end; }
};

struct Part {
  // A leader is a loop that sets the pace. A follower runs as soon as it can, and a feeder as late as it can.
  enum class Role { leader, follower, feeder };

  std::vector<int> stages;  // Those that have points.
  Role role = Role::feeder;
  int leader = -1;  // The part whose pace it keeps, if any.
  int axis = -1;    // With none, it has a single round.
  bool downwards = false;
  Interval values{0, 0};  // Of the axis.

  [[nodiscard]] Index length() const { return values.hi - values.lo + 1; }
};

// One flow of a channel.
struct Link {
  const ChannelPlan* channel = nullptr;
  const Relation* flow = nullptr;
  int item = 0;
  int from = 0;  // Parts. The first is not after the second.
  int to = 0;
  bool partial = false;  // It carries a reduction's partial values.
};

class Parts {
 public:
  // No part has an axis yet.
  explicit Parts(const Problem& problem);

  [[nodiscard]] const Problem& problem() const { return problem_; }
  [[nodiscard]] int size() const { return static_cast<int>(parts_.size()); }
  [[nodiscard]] const Part& operator[](int part) const { return parts_[part]; }
  Part& operator[](int part) { return parts_[part]; }
  [[nodiscard]] const StagePlan& first_stage(int part) const { return problem_.plan.stages[parts_[part].stages[0]]; }
  [[nodiscard]] int of_stage(int stage) const { return part_of_[stage]; }  // -1 if it has no points.
  [[nodiscard]] const std::vector<Link>& links() const { return links_; }

  // Of the boxes around its stages.
  [[nodiscard]] double volume_of(int part) const;

  void set_axis(int part, int axis, bool downwards = false);

  [[nodiscard]] Cut start() const { return Cut(parts_.size()); }
  [[nodiscard]] Cut end() const;
  [[nodiscard]] Rounds rest(int part, const Cut& cut) const { return {cut[part], parts_[part].length()}; }

  // Around the points that a stage has in the rounds, which are not empty.
  [[nodiscard]] Box points(int stage, Rounds rounds) const;
  [[nodiscard]] Rounds rounds_of(int part, const Box& points) const;

  // Around what flows between the rounds. Nothing only if nothing does.
  [[nodiscard]] std::optional<Ends> between(const Link& link, Rounds writers, Rounds readers) const;

  // How far a part could run with what the others have done, or will have done if they are feeders and are trusted.
  [[nodiscard]] Index available(int part, const Cut& cut, bool trusts_feeders) const;

  // How far a part must run for the others to get as far as the cut.
  [[nodiscard]] Index needed(int part, const Cut& cut) const;

  // Whether values of the link have been made, and have yet to be read.
  [[nodiscard]] bool crosses(const Link& link, const Cut& cut) const {
    return between(link, {0, cut[link.from]}, rest(link.to, cut)).has_value();
  }

 private:
  const Problem& problem_;
  std::vector<Part> parts_;
  std::vector<int> part_of_;
  std::vector<Link> links_;
};

}  // namespace cnc
