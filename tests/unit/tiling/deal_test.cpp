#include "tiling/deal.hpp"

#include <gtest/gtest.h>

#include <map>
#include <random>

namespace cnc {
namespace {

using Kind = Distribution::Kind;

std::vector<int> parts_of(const Deal& deal) {
  std::vector<int> parts;
  for (Index tile = deal.tiles().lo; tile <= deal.tiles().hi; ++tile) parts.push_back(deal.part_of(tile));
  return parts;
}

TEST(Deal, GivesTilesToPartsAsTheLanguageSays) {
  EXPECT_EQ(parts_of({{{Kind::cyclic, 2}, 3}, {-3, 6}}), (std::vector{1, 2, 2, 0, 0, 1, 1, 2, 2, 0}));
  EXPECT_EQ(parts_of({{{Kind::cyclic, 2}, 3, 1, true}, {-5, -1}}), (std::vector{2, 1, 1, 0, 0}));
  EXPECT_EQ(parts_of({{{Kind::block}, 3}, {-3, 4}}), (std::vector{0, 0, 0, 1, 1, 1, 2, 2}));
  EXPECT_EQ(parts_of({{{Kind::block}, 5, 1, true}, {7, 9}}), (std::vector{2, 1, 0}));
}

TEST(Deal, ClosedFormsAgreeWithAskingEveryTile) {
  std::mt19937 random(5);
  const auto draw = [&](Index lo, Index hi) { return std::uniform_int_distribution(lo, hi)(random); };
  for (int trial = 0; trial < 3000; ++trial) {
    const Index first = draw(-20, 20);
    const Interval tiles{first, first + draw(0, 40)};
    const Share share{
        {draw(0, 1) == 0 ? Kind::block : Kind::cyclic, draw(1, 6)}, static_cast<int>(draw(1, 7)), 1, draw(0, 1) == 0};
    const Deal deal(share, tiles);
    const Index from = draw(tiles.lo, tiles.hi);
    const Interval some{from, draw(from, tiles.hi)};
    SCOPED_TRACE(trial);

    std::map<int, std::vector<Index>> owned;
    std::map<int, Index> counts;
    Index most = 0;
    for (Index tile = tiles.lo; tile <= tiles.hi; ++tile) {
      owned[deal.part_of(tile)].push_back(tile);
      if (some.lo <= tile && tile <= some.hi) most = std::max(most, ++counts[deal.part_of(tile)]);
    }
    ASSERT_EQ(deal.parts_within(some), std::ssize(counts));
    ASSERT_EQ(deal.most_in_one_part(some), most);
    for (int part = 0; part < share.parts; ++part) {
      const std::vector<Index>& own = owned[part];
      const auto next = std::ranges::lower_bound(own, from);
      ASSERT_EQ(deal.next_in_part(from, part), next == own.end() ? unbounded : *next);
      if (own.empty()) continue;
      ASSERT_EQ(deal.span_of(part).lo, own.front());
      ASSERT_EQ(deal.span_of(part).hi, own.back());
    }
  }
}

TEST(Deal, KnowsHowOftenNeighboursHaveDifferentParts) {
  EXPECT_DOUBLE_EQ(Deal({{Kind::block}, 4}, {0, 100}).crossing(1), 0.03);
  EXPECT_DOUBLE_EQ(Deal({{Kind::cyclic}, 4}, {0, 100}).crossing(-1), 1);
  EXPECT_DOUBLE_EQ(Deal({{Kind::cyclic}, 4}, {0, 100}).crossing(8), 0);
  EXPECT_DOUBLE_EQ(Deal({{Kind::cyclic, 200}, 4}, {0, 100}).crossing(1), 0);
}

TEST(Deal, AHugeRunDoesNotOverflow) {
  const Deal deal({{Kind::cyclic, std::numeric_limits<Index>::max()}, 1 << 20}, {-5, 5});
  EXPECT_EQ(deal.next_in_part(-5, 0), 0);
  EXPECT_EQ(deal.next_in_part(-5, 1 << 19), unbounded);
  EXPECT_EQ(deal.most_in_one_part({-5, 5}), 6);
}

}  // namespace
}  // namespace cnc
