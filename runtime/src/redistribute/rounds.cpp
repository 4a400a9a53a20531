// On one axis, with blocks of r and s cells on P and Q ranks, the blocks of receiver q start q s - p r cells after
// those of sender p, modulo step = gcd(r P, s Q). They meet if this lag is in (-s, r). The lags are cut into groups.
// Within a group, the receivers of any sender have distinct labels that depend on the receiver alone, and likewise the
// senders of any receiver. So the sum of the two labels, modulo their range, is a Latin square.
#include "redistribute/rounds.hpp"

#include <algorithm>
#include <numeric>

namespace cnc::redistribution {
namespace {

// How many blocks of the other layout the blocks of one rank can touch.
Index most_blocks_touched(Index extent, const CyclicAxis& own, const CyclicAxis& other) {
  return ceil_div(extent, own.block * own.ranks) *
         (ceil_div(own.block - std::gcd(own.block, other.block), other.block) + 1);
}

}  // namespace

Rounds::Side::Side(const CyclicAxis& axis, Index unit, Index step)
    : ranks(axis.ranks),
      first(axis.first),
      block(axis.block / unit),
      spacing(std::gcd(block, step)),
      twins(ranks / (step / spacing)) {}

Rounds::Rounds(const Job& job) {
  Index receiver_labels = 1;
  Index sender_labels = 1;
  Index most_sent = 1;
  Index most_received = 1;
  for (std::size_t number = 0; number < job.shape.size(); ++number) {
    const CyclicAxis& from = job.from.axes[number];
    const CyclicAxis& to = job.to.axes[number];
    const Index unit = std::gcd(from.block, to.block);
    const Index step = std::gcd(from.block * from.ranks, to.block * to.ranks) / unit;
    Axis axis{Side(from, unit, step), Side(to, unit, step), step, 0};
    axis.groups = ceil_div(std::min(step, axis.from.block + axis.to.block - 1), axis.from.spacing * axis.to.spacing);
    axes_.push_back(axis);

    const Index receivers = axis.from.spacing * axis.to.twins;
    const Index senders = axis.to.spacing * axis.from.twins;
    groups_ *= axis.groups;
    receiver_labels *= receivers;
    sender_labels *= senders;
    most_sent *= std::min(axis.groups * receivers, most_blocks_touched(job.shape[number], from, to));
    most_received *= std::min(axis.groups * senders, most_blocks_touched(job.shape[number], to, from));
  }
  width_ = std::max(receiver_labels, sender_labels);
  most_messages_ = std::max(most_sent, most_received);
}

Index Rounds::of(const std::vector<int>& sender, const std::vector<int>& receiver) const {
  Index group = 0;
  Index receiver_label = 0;
  Index sender_label = 0;
  for (std::size_t number = 0; number < axes_.size(); ++number) {
    const auto& [from, to, step, groups] = axes_[number];
    const Index p = from.turn(sender[number]);
    const Index q = to.turn(receiver[number]);
    const Index lag = floor_mod(q * to.block - p * from.block + to.block - 1, step);  // Counted from the least.
    group = group * groups + lag / (from.spacing * to.spacing);
    receiver_label = (receiver_label * from.spacing + lag % from.spacing) * to.twins + q / (step / to.spacing);
    sender_label = (sender_label * to.spacing + lag % to.spacing) * from.twins + p / (step / from.spacing);
  }
  return group * width_ + (receiver_label + sender_label) % width_;
}

}  // namespace cnc::redistribution
