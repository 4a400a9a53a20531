#include "redistribute/strategy.hpp"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

namespace cnc::redistribution {
namespace {

using testing::ElementsAre;

Strategy strategy_for(Index extent, Index from_block, Index to_block, int ranks, RedistributeOptions options = {}) {
  return choose_strategy({{extent}, 8, {{{from_block, ranks}}}, {{{to_block, ranks}}}}, ranks, options, {});
}

std::vector<Index> blocks_reached(const Strategy& strategy) {
  std::vector<Index> blocks;
  for (const Phase& phase : strategy.phases) blocks.push_back(phase.job.to.axes[0].block);
  return blocks;
}

TEST(Strategy, ASmallArrayOnManyRanksGoesThroughBlockSizesInBetween) {
  EXPECT_THAT(blocks_reached(strategy_for(64 * Index{64}, 1, 64, 64)), ElementsAre(4, 16, 64));
  EXPECT_THAT(blocks_reached(strategy_for(49 * Index{49}, 49, 1, 49)), ElementsAre(7, 1));
}

TEST(Strategy, ALargeArrayMovesOnceInRounds) {
  const Strategy strategy = strategy_for(Index{1} << 30, 1, 64, 64);
  ASSERT_THAT(blocks_reached(strategy), ElementsAre(64));
  EXPECT_EQ(strategy.phases[0].method, ExchangeMethod::rounds);
}

TEST(Strategy, ASmallAllToAllWithNoSizeInBetweenIsACollective) {
  const Strategy strategy = strategy_for(61 * Index{61}, 1, 61, 61);
  ASSERT_THAT(blocks_reached(strategy), ElementsAre(61));
  EXPECT_EQ(strategy.phases[0].method, ExchangeMethod::collective);
}

TEST(Strategy, FewPartnersAmongManyRanksAreMetInRounds) {
  for (const Strategy& strategy : {strategy_for(4096, 1, 2, 64), strategy_for(6400, 100, 101, 64)}) {
    ASSERT_EQ(strategy.phases.size(), 1);
    EXPECT_EQ(strategy.phases[0].method, ExchangeMethod::rounds);
  }
}

TEST(Strategy, AGivenMethodIsUsedInOnePhaseAtItsOwnCost) {
  const Strategy forced = strategy_for(4096, 1, 64, 64, {.method = ExchangeMethod::collective});
  ASSERT_THAT(blocks_reached(forced), ElementsAre(64));
  EXPECT_EQ(forced.phases[0].method, ExchangeMethod::collective);
  EXPECT_GT(forced.seconds, strategy_for(4096, 1, 64, 64).seconds);
}

}  // namespace
}  // namespace cnc::redistribution
