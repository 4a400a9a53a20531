#include "redistribute/strategy.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "redistribute/rounds.hpp"

namespace cnc::redistribution {
namespace {

constexpr int most_phases = 4;

// A factor above `largest` makes every rank talk to every other, so it is not worth splitting.
std::vector<Index> small_factors(Index number, Index largest) {
  std::vector<Index> factors;
  for (Index factor = 2; factor <= std::min(largest, number); ++factor) {
    for (; number % factor == 0; number /= factor) factors.push_back(factor);
  }
  if (number > 1) factors.push_back(number);
  return factors;
}

// The block size that is nearest to `fraction` of the way from one to the other, going one factor at a time down to
// their common divisor and then up.
Index block_between(const CyclicAxis& from, const CyclicAxis& to, double fraction) {
  const Index unit = std::gcd(from.block, to.block);
  double ahead = fraction * (std::log(from.block / unit) + std::log(to.block / unit));
  const auto takes = [&](Index factor) {
    ahead -= std::log(factor);
    return ahead > -std::log(factor) / 2;
  };
  Index block = from.block;
  for (const Index factor : small_factors(from.block / unit, to.ranks)) block /= takes(factor) ? factor : 1;
  for (const Index factor : small_factors(to.block / unit, to.ranks)) block *= takes(factor) ? factor : 1;
  return block;
}

BlockCyclic layout_between(const Job& job, double fraction) {
  BlockCyclic between{job.to.axes, job.to.members};
  for (std::size_t axis = 0; axis < between.axes.size(); ++axis) {
    between.axes[axis].block = block_between(job.from.axes[axis], job.to.axes[axis], fraction);
  }
  return between;
}

void append_phase(Job job, int ranks, const RedistributeOptions& options, const MachineCosts& costs,
                  Strategy& strategy) {
  const auto passes = static_cast<double>(collective_passes(job, options));
  const auto messages = static_cast<double>(std::min<Index>(Rounds(job).most_messages(), ranks - 1));
  const double in_rounds = std::max(messages, passes) * costs.message_latency;
  const double as_collective = passes * (costs.message_latency + (ranks - 1) * costs.collective_per_rank);

  ExchangeMethod method = options.method;
  if (method == ExchangeMethod::automatic) {
    method = as_collective < in_rounds ? ExchangeMethod::collective : ExchangeMethod::rounds;
  }
  const double moved = messages == 0 ? costs.pack_per_byte : costs.move_per_byte();  // One copy, if nothing is sent.
  const double per_byte = moved + (strategy.phases.empty() ? 0 : costs.allocate_per_byte);
  strategy.seconds += (method == ExchangeMethod::collective ? as_collective : in_rounds) +
                      static_cast<double>(largest_share(job)) * per_byte;
  strategy.phases.push_back({std::move(job), method});
}

}  // namespace

Strategy choose_strategy(const Job& job, int ranks, const RedistributeOptions& options, const MachineCosts& costs) {
  Strategy best;
  for (int count = 1; count <= (options.method == ExchangeMethod::automatic ? most_phases : 1); ++count) {
    Strategy strategy;
    Job phase = job;
    for (int done = 1; done <= count; ++done) {
      phase.to = done == count ? job.to : layout_between(job, static_cast<double>(done) / count);
      append_phase(phase, ranks, options, costs, strategy);
      phase.from = phase.to;
    }
    if (count == 1 || strategy.seconds < best.seconds) best = std::move(strategy);
  }
  return best;
}

Index collective_passes(const Job& job, const RedistributeOptions& options) {
  return ceil_div(largest_share(job), std::max(static_cast<Index>(options.chunk_bytes), job.element_size));
}

}  // namespace cnc::redistribution
