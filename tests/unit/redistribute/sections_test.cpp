#include "redistribute/sections.hpp"

#include <gtest/gtest.h>

#include <utility>

#include "redistribute/numbered_arrays.hpp"

namespace cnc::redistribution {
namespace {

using OffsetPairs = std::vector<std::pair<Index, Index>>;

OffsetPairs listed_offsets(const CommonCells& common, Index begin, Index end) {
  OffsetPairs pairs;
  common.for_each_section(begin, end, [&](const Section& section) {
    EXPECT_EQ(section.position, begin + std::ssize(pairs));
    for (Index run = 0; run < section.count; ++run) {
      for (Index cell = 0; cell < section.length; ++cell) {
        pairs.emplace_back(section.source.offset + run * section.source.stride + cell,
                           section.target.offset + run * section.target.stride + cell);
      }
    }
  });
  return pairs;
}

OffsetPairs searched_offsets(const Job& job, int sender, int receiver) {
  const auto before = numbered_share(job.shape, {job.from.axes}, sender);
  const auto after = numbered_share(job.shape, {job.to.axes}, receiver);
  OffsetPairs pairs;
  for (Index offset = 0; offset < std::ssize(before); ++offset) {
    const auto found = std::lower_bound(after.begin(), after.end(), before[offset]);
    if (found != after.end() && *found == before[offset]) pairs.emplace_back(offset, found - after.begin());
  }
  return pairs;
}

TEST(CommonCells, AnyStretchIsWhatASearchOfEveryCellFinds) {
  RandomProblems random;
  for (int trial = 0; trial < 3000; ++trial) {
    const Job job = random.next(1 + trial % 7, 1);
    const auto sender = static_cast<int>(random.between(0, job.from.axes[0].ranks - 1));
    const auto receiver = static_cast<int>(random.between(0, job.to.axes[0].ranks - 1));
    const CommonCells common(job.shape[0], job.from.axes[0], sender, job.to.axes[0], receiver);
    const OffsetPairs all = searched_offsets(job, sender, receiver);
    ASSERT_EQ(listed_offsets(common, 0, common.size()), all) << describe(job);

    const Index begin = random.between(0, common.size());
    const Index end = random.between(begin, common.size());
    ASSERT_EQ(listed_offsets(common, begin, end), OffsetPairs(all.begin() + begin, all.begin() + end)) << describe(job);
  }
}

TEST(CommonCells, TheDescriptionDoesNotGrowWithTheArray) {
  constexpr Index extent = Index{1} << 50;
  const CommonCells multiple(extent, {1, 4}, 1, {64, 4}, 2);
  EXPECT_EQ(multiple.size(), extent / 16);
  EXPECT_EQ(multiple.stored_sections(), 1);

  const CommonCells block_to_cyclic(extent, {extent / 4, 4}, 3, {1, 4}, 0);
  EXPECT_EQ(block_to_cyclic.size(), extent / 16);
  EXPECT_EQ(block_to_cyclic.stored_sections(), 1);

  const CommonCells block_to_block(extent, {ceil_div(extent, 3), 3}, 0, {extent / 4, 4}, 1);
  EXPECT_EQ(block_to_block.size(), ceil_div(extent, 3) - extent / 4);
  EXPECT_EQ(block_to_block.stored_sections(), 1);

  EXPECT_LT(CommonCells(extent, {36, 4}, 1, {128, 4}, 2).stored_sections(), 30);
}

TEST(CyclicAxis, CountsAndNamesItsLocalCells) {
  RandomProblems random;
  for (int trial = 0; trial < 300; ++trial) {
    const Job job = random.next(5, 1);
    const CyclicAxis axis = job.from.axes[0];
    const auto coordinate = static_cast<int>(random.between(0, axis.ranks - 1));
    std::vector<Index> cells(axis.local_extent(job.shape[0], coordinate));
    for (Index local = 0; local < std::ssize(cells); ++local) cells[local] = axis.global_index(local, coordinate);
    ASSERT_EQ(cells, numbered_share(job.shape, {{axis}}, coordinate)) << describe(job);
  }
}

}  // namespace
}  // namespace cnc::redistribution
