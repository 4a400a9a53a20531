#include "redistribute/sections.hpp"

#include <numeric>
#include <tuple>
#include <utility>

namespace cnc::redistribution {
namespace {

// One coordinate's blocks: number n covers the cells from `start + n * cycle`.
struct Blocks {
  Blocks(const CyclicAxis& axis, int coordinate)
      : length(axis.block),
        start(floor_mod(coordinate - axis.first, axis.ranks) * length),
        cycle(length * axis.ranks) {}

  [[nodiscard]] Index begin(Index number) const { return start + number * cycle; }

  Index length;
  Index start;
  Index cycle;
};

// The x for which a * x is 1, modulo `modulus`. The two are coprime.
Index modular_inverse(Index a, Index modulus) {
  Index x = 1;
  Index next_x = 0;
  for (Index b = modulus; b != 0;) {
    std::tie(x, next_x) = std::pair{next_x, x - a / b * next_x};
    std::tie(a, b) = std::pair{b, a % b};
  }
  return floor_mod(x, modulus);
}

// The numbers of the large blocks that start before `limit`, which is at most a period, and may meet a small one.
std::vector<Index> meeting_blocks(const Blocks& large, const Blocks& small, Index limit) {
  // The first small block that ends inside or after a large one starts some `lag` cells after it does. Lags differ by
  // multiples of `step`, and each occurs once in a period.
  const Index step = std::gcd(large.cycle, small.cycle);
  const Index least_lag = floor_mod(small.start - large.start + small.length - 1, step) - small.length + 1;
  const Index lags = ceil_div(std::min(large.length, small.cycle - small.length + 1) - least_lag, step);
  const Index blocks = std::max<Index>(ceil_div(limit - large.start, large.cycle), 0);

  std::vector<Index> numbers;
  if (blocks <= lags) {
    numbers.resize(blocks);
    std::iota(numbers.begin(), numbers.end(), 0);
    return numbers;
  }
  const Index blocks_in_period = small.cycle / step;
  const __int128 inverse = modular_inverse(large.cycle / step, blocks_in_period);
  for (Index n = 0; n < lags; ++n) {
    const Index steps = floor_mod((small.start - large.start - least_lag) / step - n, blocks_in_period);
    const auto number = static_cast<Index>(steps * inverse % blocks_in_period);
    if (number < blocks) numbers.push_back(number);
  }
  std::ranges::sort(numbers);
  return numbers;
}

// The small blocks that lie whole in a large one are one section. If one block size is a multiple of the other, that
// is all. Otherwise a block may also stick out at either end.
void append_meeting(const Blocks& large, Index number, const Blocks& small, Index limit,
                    std::vector<Section>& sections) {
  const Index begin = large.begin(number);
  const Index end = std::min(begin + large.length, limit);
  for (Index n = floor_div(begin - small.start - small.length, small.cycle) + 1; small.begin(n) < end;) {
    const Index first = std::max(begin, small.begin(n));
    const Index length = std::min(end, small.begin(n) + small.length) - first;
    const Index count = length == small.length ? (end - first - length) / small.cycle + 1 : 1;
    sections.push_back({.source = {number * large.length + first - begin, small.cycle},
                        .target = {n * small.length + first - small.begin(n), small.length},
                        .length = length,
                        .count = count,
                        .position = sections.empty() ? 0 : sections.back().end()});
    n += count;
  }
}

std::vector<Section> sections_before(const Blocks& source, const Blocks& target, Index limit) {
  const bool shrinks = source.length >= target.length;
  const Blocks& large = shrinks ? source : target;
  const Blocks& small = shrinks ? target : source;
  std::vector<Section> sections;
  for (const Index number : meeting_blocks(large, small, limit)) append_meeting(large, number, small, limit, sections);
  if (!shrinks) {
    for (Section& section : sections) std::swap(section.source, section.target);
  }
  return sections;
}

// One rank holds its axis in one piece, whatever the block size.
Blocks blocks_of(Index extent, const CyclicAxis& axis, int coordinate) {
  return axis.ranks == 1 ? Blocks({.block = std::max<Index>(extent, 1)}, 0) : Blocks(axis, coordinate);
}

}  // namespace

CommonCells::CommonCells(Index extent, const CyclicAxis& from, int sender, const CyclicAxis& to, int receiver) {
  const Blocks source = blocks_of(extent, from, sender);
  const Blocks target = blocks_of(extent, to, receiver);
  const Index cycles_in_period = target.cycle / std::gcd(source.cycle, target.cycle);
  periods_ = extent / source.cycle / cycles_in_period;
  const Index period = periods_ == 0 ? 0 : source.cycle * cycles_in_period;
  source_period_ = period / from.ranks;
  target_period_ = period / to.ranks;
  period_ = sections_before(source, target, period);
  rest_ = sections_before(source, target, extent - periods_ * period);

  // One run a period is one long section, which is copied faster.
  if (period_.size() == 1 && period_.front().count == 1) {
    Section& only = period_.front();
    only.count = std::exchange(periods_, 1);
    only.source.stride = std::exchange(source_period_, source_period_ * only.count);
    only.target.stride = std::exchange(target_period_, target_period_ * only.count);
  }
}

}  // namespace cnc::redistribution
