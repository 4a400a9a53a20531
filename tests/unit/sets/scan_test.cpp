#include "sets/scan.hpp"

#include <gmock/gmock.h>

#include <random>
#include <set>

namespace cnc {
namespace {

std::vector<StridedBox> scanned(const std::vector<Constraint>& constraints, const Box& variables, int rank) {
  Intervals intervals{};
  for (int variable = 0; variable < variables.rank; ++variable)
    intervals[variable] = {variables.lo[variable], variables.hi[variable]};
  std::vector<StridedBox> boxes;
  scan_solutions(constraints, intervals, rank, [&](const StridedBox& cells) { boxes.push_back(cells); });
  return boxes;
}

std::multiset<Point> cells_in(const std::vector<StridedBox>& boxes) {
  std::multiset<Point> cells;
  for (const StridedBox& each : boxes) {
    for_each_dense(each, [&](const Box& box) {
      Point cell = box.lo;
      do {
        cells.insert(cell);
      } while (advance(cell, box));
    });
  }
  return cells;
}

std::multiset<Point> by_brute_force(const std::vector<Constraint>& constraints, const Box& variables, int rank) {
  std::set<Point> cells;
  Point point = variables.lo;
  const auto holds = [&](const Constraint& constraint) {
    Index value = constraint.constant;
    for (const auto& [variable, factor] : constraint.terms) value += factor * point[variable];
    return constraint.equality ? value == 0 : value >= 0;
  };
  do {
    if (!std::ranges::all_of(constraints, holds)) continue;
    Point cell{};
    std::copy_n(point.begin(), rank, cell.begin());
    cells.insert(cell);
  } while (advance(point, variables));
  return {cells.begin(), cells.end()};
}

TEST(Scan, ListsEachSolutionOnce) {
  std::mt19937 random(1);
  const auto between = [&](int lo, int hi) { return lo + static_cast<int>(random() % (hi - lo + 1)); };
  int strided = 0;
  for (int round = 0; round < 1500; ++round) {
    SCOPED_TRACE(round);
    const int rank = between(1, 3);
    Box variables = uniform_box(rank + between(1, rank < 3 ? 2 : 1), 0, 0);
    for (int variable = 0; variable < variables.rank; ++variable) {
      variables.lo[variable] = between(-7, 0);
      variables.hi[variable] = variables.lo[variable] + between(0, variables.rank < 4 ? 14 : 7);
    }
    std::vector<Constraint> constraints;
    for (int left = between(1, 2); left > 0; --left) {
      Constraint constraint{{}, between(-4, 6), between(0, 2) == 0};
      for (int variable = 0; variable < variables.rank; ++variable) {
        const int factor = variable < rank ? between(-2, 2) : between(-4, 4);
        if (factor != 0) constraint.terms.push_back({variable, factor});
      }
      constraints.push_back(constraint);
      // A band, as a remainder's bounds are.
      if (!constraint.equality && between(0, 2) > 0)
        constraints.push_back(combine(-1, constraint, 1, {.constant = between(0, 2)}));
    }

    const std::vector<StridedBox> boxes = scanned(constraints, variables, rank);
    ASSERT_EQ(cells_in(boxes), by_brute_force(constraints, variables, rank));
    strided += std::ranges::all_of(boxes, &StridedBox::dense) ? 0 : 1;
  }
  EXPECT_GT(strided, 100);
}

TEST(Scan, APeriodicSetIsOneBoxForEachResidue) {
  const auto counts = [](const std::vector<Constraint>& constraints, int rank) {
    Box variables = uniform_box(rank + 2, 0, 9999);
    std::fill_n(variables.hi.begin(), rank, 1199);
    std::vector<double> cells;
    for (const StridedBox& box : scanned(constraints, variables, rank)) cells.push_back(volume(box.packed()));
    return cells;
  };
  const Constraint parity{{{0, 1}, {1, 1}, {2, -2}}, 0, true};
  EXPECT_THAT(counts({parity}, 2), testing::ElementsAre(600 * 600, 600 * 600));

  const Constraint remainder{{{0, 1}, {1, -3}}};
  EXPECT_THAT(counts({remainder, combine(-1, remainder, 1, {.constant = 1})}, 1), testing::ElementsAre(400, 400));

  // i / 2 is a multiple of 3.
  const Constraint half{{{0, 1}, {1, -2}}};
  const Constraint thirds{{{1, 1}, {2, -3}}, 0, true};
  EXPECT_THAT(counts({half, combine(-1, half, 1, {.constant = 1}), thirds}, 1), testing::ElementsAre(200, 200));
}

TEST(StridedBoxes, KeepTheirCellsWhenCut) {
  StridedBox cells(uniform_box(1, 0, 0));
  cells.set_axis(0, -5, 12, 4);
  ASSERT_TRUE(intersect(cells, uniform_box(1, -4, 10)));
  EXPECT_THAT(cells_in({cells}), testing::ElementsAre(Point{-1}, Point{3}, Point{7}));
  EXPECT_FALSE(intersect(cells, uniform_box(1, 4, 6)));
}

}  // namespace
}  // namespace cnc
