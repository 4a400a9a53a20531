#include "cnc/tile_parts.hpp"

#include <gtest/gtest.h>

#include <random>
#include <vector>

namespace cnc {
namespace {

// An elimination accumulates beyond its pivot's row and column, and has other steps on them.
Content elimination(Index wave, Span rows, Span columns) {
  if (rows.last < wave || columns.last < wave) return Content::nothing;
  return rows.first > wave && columns.first > wave ? Content::accumulation : Content::mixed;
}

struct Cut {
  Part part;
  bool accumulates = false;
};

std::vector<Cut> cuts_of(const Part& whole, Index row_grain, Index column_grain) {
  std::vector<Cut> cuts;
  for (TileParts parts(whole, row_grain, column_grain, &elimination); parts.next();)
    cuts.push_back({parts.part(), parts.accumulates()});
  return cuts;
}

Index steps_in(const Part& part) {
  Index steps = 0;
  const auto& [waves, rows, columns] = part;
  for (Index wave = waves.first; wave <= waves.last; ++wave) {
    steps +=
        Span{std::max(rows.first, wave), rows.last}.size() * Span{std::max(columns.first, wave), columns.last}.size();
  }
  return steps;
}

bool may_feed(const Part& from, const Part& to) {
  return std::ranges::equal(from, to, [](Span a, Span b) { return a.first <= b.last; });
}

TEST(TileParts, HoldEachStepOnceAndAfterAllThatItMayRead) {
  std::mt19937 random(1);
  const auto span = [&] {
    const Index first = std::uniform_int_distribution<Index>(-20, 60)(random);
    return Span{first, first + std::uniform_int_distribution<Index>(0, 120)(random)};
  };
  for (int trial = 0; trial < 300; ++trial) {
    const Part whole{span(), span(), span()};
    const std::vector<Cut> cuts = cuts_of(whole, 6, 8);
    Index steps = 0;
    for (auto cut = cuts.begin(); cut != cuts.end(); ++cut) {
      const auto& [waves, rows, columns] = cut->part;
      steps += steps_in(cut->part);
      EXPECT_TRUE(!cut->accumulates || elimination(waves.last, rows, columns) == Content::accumulation) << trial;
      EXPECT_TRUE(std::none_of(cuts.begin(), cut, [&](const Cut& done) { return may_feed(cut->part, done.part); }))
          << trial;
    }
    EXPECT_EQ(steps, steps_in(whole)) << trial;
  }
}

TEST(TileParts, LeaveFewStepsOutsideRegisters) {
  const Part whole{{{0, 383}, {0, 383}, {0, 383}}};
  Index outside = 0;
  for (const Cut& cut : cuts_of(whole, 6, 8)) outside += cut.accumulates ? 0 : steps_in(cut.part);
  EXPECT_LT(outside, steps_in(whole) / 10);
}

TEST(TileParts, NeverCutAnAxisWithNoGrain) {
  const std::vector<Cut> cuts = cuts_of({{{0, 99}, {0, 99}, {50, 149}}}, 0, 8);
  EXPECT_FALSE(cuts.empty());
  for (const Cut& cut : cuts) EXPECT_EQ(cut.part[1].size(), 100);
}

}  // namespace
}  // namespace cnc
