// Gives each message a round, so that in a round no rank sends twice and none receives twice.
#pragma once

#include <vector>

#include "redistribute/layout.hpp"

namespace cnc::redistribution {

// A formula of the two grid positions alone: no rank needs to know another's messages.
class Rounds {
 public:
  explicit Rounds(const Job& job);

  [[nodiscard]] Index count() const { return groups_ * width_; }

  // No rank sends or receives more messages than this. An array shorter than its period leaves rounds empty.
  [[nodiscard]] Index most_messages() const { return most_messages_; }

  // The two positions must have cells in common.
  [[nodiscard]] Index of(const std::vector<int>& sender, const std::vector<int>& receiver) const;

 private:
  // One layout's side of an axis. Lengths are in units of the greatest common divisor of the two block sizes.
  struct Side {
    Side(const CyclicAxis& axis, Index unit, Index step);

    [[nodiscard]] Index turn(int coordinate) const { return floor_mod(coordinate - first, ranks); }

    int ranks;
    int first;
    Index block;
    Index spacing;  // The lags that a rank of the other side meets differ by multiples of this.
    Index twins;    // So many ranks of this side have the same lags as each other.
  };

  struct Axis {
    Side from;
    Side to;
    Index step;
    Index groups;
  };

  std::vector<Axis> axes_;
  Index groups_ = 1;
  Index width_ = 1;
  Index most_messages_ = 1;
};

}  // namespace cnc::redistribution
