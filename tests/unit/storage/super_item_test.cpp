#include "storage/super_item.hpp"

#include <gmock/gmock.h>

#include <cstring>
#include <random>

#include "model/errors.hpp"

namespace cnc {
namespace {

TEST(Blocks, CopyExactlyTheBoxBetweenAnyLayouts) {
  std::mt19937 random(1);
  const auto below = [&](Index limit) { return static_cast<int>(random() % limit); };
  Pool pool;
  for (int round = 0; round < 300; ++round) {
    const std::size_t size = std::array{1, 2, 4, 8, 12, 16}[below(6)];
    Box all = uniform_box(below(4), -3, 0);
    Box part = all;
    for (int axis = 0; axis < all.rank; ++axis) {
      all.hi[axis] = below(all.rank < 3 ? 80 : 12);
      part.lo[axis] += below(3);
      part.hi[axis] = all.hi[axis] - below(2);
    }
    const auto filled = [&](int first_byte) {
      SuperItem block = allocate_super_item(pool, all, size, below(all.rank + 1) - 1, below(2) * 2 - 1);
      for (std::size_t byte = 0; byte < static_cast<std::size_t>(volume(all)) * size; ++byte) {
        block.memory.data()[byte] = static_cast<std::byte>(first_byte + below(128));
      }
      return block;
    };
    const SuperItem from = filled(0);
    const SuperItem into = filled(128);
    copy_cells(into.view, from.view, part, size);

    Point cell = all.lo;
    do {
      const bool same = std::memcmp(address(into.view, cell, size), address(from.view, cell, size), size) == 0;
      ASSERT_EQ(same, contains(part, {all.rank, cell, cell})) << "round " << round;
    } while (advance(cell, all));
  }
}

TEST(Pool, APieceIsUsedAgainOnceItsLastReferenceHasGone) {
  Pool pool;
  Memory first = pool.allocate(5000);
  const std::byte* const place = first.data();
  Memory second = first;
  EXPECT_FALSE(first.unshared());
  first = {};
  EXPECT_TRUE(second.unshared());
  EXPECT_NE(pool.allocate(5000).data(), place);
  second = {};
  EXPECT_EQ(pool.live_bytes(), 0);
  EXPECT_EQ(pool.allocate(5000).data(), place);
  EXPECT_GE(pool.peak_bytes(), 10000);
}

TEST(Pool, LargePiecesJoinAndSplit) {
  constexpr double mebibyte = 1 << 20;
  Pool pool;
  std::vector<Memory> pieces{pool.allocate(3 * mebibyte), pool.allocate(2 * mebibyte), pool.allocate(4 * mebibyte)};
  const Memory fence = pool.allocate(2 * mebibyte);
  const std::byte* const start = pieces.front().data();
  for (const int index : {0, 2, 1}) pieces[index] = {};
  const Memory joined = pool.allocate(7 * mebibyte);
  EXPECT_EQ(joined.data(), start);
  EXPECT_LT(pool.allocate(2 * mebibyte).data(), fence.data());
}

TEST(Pool, LivePiecesNeverOverlap) {
  std::mt19937 random(1);
  Pool pool;
  std::vector<std::pair<Memory, std::size_t>> pieces(12);
  for (int round = 0; round < 2000; ++round) {
    auto& [memory, bytes] = pieces[random() % pieces.size()];
    memory = {};
    bytes = 1 + random() % (random() % 4 == 0 ? 100'000 : 5'000'000);
    memory = pool.allocate(static_cast<double>(bytes));
    for (const auto& [other, length] : pieces) {
      if (!other || &other == &memory) continue;
      ASSERT_TRUE(other.data() + length <= memory.data() || memory.data() + bytes <= other.data()) << round;
    }
  }
  pieces.clear();
  EXPECT_EQ(pool.live_bytes(), 0);
}

TEST(Pool, AThreadGivesBackWhatItKept) {
  Pool pool;
  {
    const Pool::ThreadCache cache(pool);
    const std::byte* const place = pool.allocate(8).data();
    EXPECT_GT(pool.live_bytes(), 0);
    EXPECT_EQ(pool.allocate(8).data(), place);
  }
  EXPECT_EQ(pool.live_bytes(), 0);
}

TEST(Pool, RefusesMoreThanTheMachineHas) {
  EXPECT_THAT([] { Pool().allocate(1e18); }, testing::ThrowsMessage<RunError>(testing::HasSubstr("out of memory")));
}

}  // namespace
}  // namespace cnc
