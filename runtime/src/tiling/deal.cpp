#include "tiling/deal.hpp"

namespace cnc {

Deal::Deal(const Share& share, Interval tiles)
    : share_(share), tiles_(tiles), run_(std::min(share.distribution.run, 2 * largest_coordinate)) {
  if (cyclic()) return;
  runs_ = std::min<Index>(share.parts, length(tiles));
  run_ = length(tiles) / runs_;
  longer_ = length(tiles) % runs_;
}

Index Deal::run_of(Index index) const {
  if (cyclic()) return run_ == 1 ? index : floor_div(index, run_);
  const Index offset = index - tiles_.lo;
  return offset < longer_ * (run_ + 1) ? offset / (run_ + 1) : (offset - longer_) / run_;
}

Index Deal::start_of(Index run) const {
  return cyclic() ? run * run_ : tiles_.lo + run * run_ + std::min(run, longer_);
}

// With `cyclic`, any run that is a multiple of the part count away is the part's too.
Index Deal::run_of_part(int part) const { return share_.mirrored ? runs_ - 1 - part : part; }

int Deal::part_of(Index index) const {
  const Index run = share_.mirrored ? runs_ - 1 - run_of(index) : run_of(index);
  return static_cast<int>(cyclic() ? floor_mod(run, share_.parts) : run);
}

Index Deal::next_in_part(Index index, int part) const {
  const Index here = run_of(index);
  const Index run = cyclic() ? here + floor_mod(run_of_part(part) - here, share_.parts) : run_of_part(part);
  if (run == here) return index;
  return run < here || run > run_of(tiles_.hi) ? unbounded : start_of(run);
}

Interval Deal::span_of(int part) const {
  const Index end = run_of(tiles_.hi);
  const Index last = cyclic() ? end - floor_mod(end - run_of_part(part), share_.parts) : run_of_part(part);
  return {next_in_part(tiles_.lo, part), std::min(start_of(last + 1) - 1, tiles_.hi)};
}

Index Deal::parts_within(Interval some) const {
  return std::min<Index>(run_of(some.hi) - run_of(some.lo) + 1, share_.parts);
}

// Only the first run and the last may be cut short, and no later run is longer than the second.
Index Deal::most_in_one_part(Interval some) const {
  const Index first = run_of(some.lo);
  const Index last = run_of(some.hi);
  const auto within = [&](Index run) {
    return std::min(start_of(run + 1), some.hi + 1) - std::max(start_of(run), some.lo);
  };
  Index most = within(last);
  for (Index run = first; run < std::min(first + 2, last); ++run) {
    const Index turns = (last - run) / share_.parts;
    const Index later = turns == 0 ? 0 : (turns - 1) * run_ + within(run + turns * share_.parts);
    most = std::max(most, within(run) + later);
  }
  return most;
}

double Deal::crossing(Index distance) const {
  distance = std::abs(distance);
  if (distance == 0 || distance >= length(tiles_) || parts_within(tiles_) == 1) return 0;
  if (distance > run_) {
    // A tile may meet its own part again, a whole number of turns later.
    const Index runs = distance / run_;
    const double beyond = static_cast<double>(distance % run_) / static_cast<double>(run_);
    if (!cyclic()) return 1;
    return (runs % share_.parts != 0 ? 1 - beyond : 0) + ((runs + 1) % share_.parts != 0 ? beyond : 0);
  }
  const auto borders = static_cast<double>(run_of(tiles_.hi) - run_of(tiles_.lo));
  return std::min(borders * static_cast<double>(distance) / static_cast<double>(length(tiles_) - distance), 1.0);
}

int owner_of(const Point& index, const std::vector<Deal>& deals) {
  int rank = 0;
  for (std::size_t axis = 0; axis < deals.size(); ++axis) {
    if (deals[axis].share().parts > 1) rank += deals[axis].part_of(index[axis]) * deals[axis].share().rank_stride;
  }
  return rank;
}

}  // namespace cnc
