#include "storage/cell_runs.hpp"

#include <gmock/gmock.h>

#include <random>
#include <set>

namespace cnc {
namespace {

constexpr Index plate_width = 20;
const View plate{nullptr, {2, {}, {plate_width - 1, plate_width - 1}}, {plate_width, 1}};

TEST(CellRuns, HoldEachCellOfTheBoxesOnce) {
  std::mt19937 random(1);
  const auto below = [&](Index limit) { return static_cast<Index>(random() % limit); };
  const auto insert_into = [](std::set<Index>& positions) {
    return [&positions](const Box& box) {
      Point cell = box.lo;
      do {
        positions.insert(cell[0] * plate_width + cell[1]);
      } while (advance(cell, box));
    };
  };
  for (int round = 0; round < 300; ++round) {
    std::vector<StridedBox> boxes(1 + below(4), StridedBox(plate.box));
    std::set<Index> expected;
    for (StridedBox& cells : boxes) {
      for (const int axis : {0, 1}) cells.set_axis(axis, below(6), plate_width - 1 - below(3) * 7, 1 + below(3));
      for_each_dense(cells, insert_into(expected));
    }

    std::vector<Index> in_runs;
    for (const CellRun& run : runs_of(boxes, plate)) {
      for (Index value = 0; value < run.length * run.repeats; ++value)
        in_runs.push_back(run.first + value / run.length * run.period + value % run.length);
    }
    ASSERT_THAT(in_runs, testing::ElementsAreArray(expected));
    std::set<Index> joined;
    for_each_joined(boxes, insert_into(joined));
    ASSERT_EQ(joined, expected);
  }
}

TEST(CellRuns, EverySecondCellIsOneRun) {
  StridedBox odd(plate.box);
  odd.set_axis(1, 1, plate_width - 1, 2);
  EXPECT_THAT(runs_of({&odd, 1}, plate), testing::ElementsAre(CellRun{1, 1, plate_width * plate_width / 2, 2}));
}

}  // namespace
}  // namespace cnc
