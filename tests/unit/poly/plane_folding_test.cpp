#include "poly/plane_folding.hpp"

#include <fmt/format.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <map>
#include <optional>
#include <random>
#include <set>
#include <stdexcept>

namespace cncc::poly {
namespace {

using Cell = std::vector<std::int64_t>;

struct Order {
  bool load_after_compute = true;
  bool ordered_rows = false;
  bool repeats = false;
};

PlaneProblem one_statement(const std::vector<Cell>& distances, const Order& order = {}) {
  PlaneProblem problem{
      static_cast<int>(distances[0].size()) - 1, {0}, {}, order.load_after_compute, order.ordered_rows, order.repeats};
  for (const Cell& distance : distances) problem.reads.push_back({0, distance});
  return problem;
}

// All of [low, high]^dimensions, in lexicographic order.
std::vector<Cell> cube_cells(int dimensions, int low, int high) {
  std::vector<Cell> cells{{}};
  for (int axis = 0; axis < dimensions; ++axis) {
    std::vector<Cell> longer;
    for (const Cell& cell : cells) {
      for (int x = low; x <= high; ++x) longer.emplace_back(cell).push_back(x);
    }
    cells = longer;
  }
  return cells;
}

// Runs a kernel on a folded buffer whose cells remember which value they hold. Every cell is computed by the given
// writer, or loaded if there is none; unordered instances run forwards or backwards, which tries each pair both ways.
class PlaneSimulation {
 public:
  static constexpr int statements = 3;

  PlaneSimulation(const PlaneProblem& problem, const PlaneFold& fold, std::optional<int> writer, bool backwards)
      : problem_(problem), fold_(fold), writer_(writer), positions_(cube_cells(problem.plane_dimensions, 0, 3)) {
    const int ordered = problem.ordered_rows ? problem.plane_dimensions - 1 : 0;
    if (backwards) std::ranges::reverse(positions_);
    std::ranges::stable_sort(positions_, {}, [&](const Cell& p) { return Cell(p.begin(), p.begin() + ordered); });
  }

  bool loses_a_value() {
    for (std::int64_t w = 0; w < 6; ++w) {
      for (int statement = 0; statement < statements; ++statement) {
        if (!problem_.load_after_compute && statement == problem_.load_before.value_or(0)) load(w);
        compute(w, statement);
      }
      if (problem_.load_after_compute) load(w);
      for (const Cell& position : positions_) read(value_at(w, position));
    }
    return lost_;
  }

 private:
  static Cell value_at(std::int64_t w, Cell position) {
    position.insert(position.begin(), w);
    return position;
  }

  void load(std::int64_t w) {
    if (writer_) return;
    for (const Cell& position : positions_) write(value_at(w, position));
  }

  void compute(std::int64_t w, int statement) {
    for (const Cell& position : positions_) {
      run_instance(w, statement, position);
      if (problem_.repeats) run_instance(w, statement, position);
    }
  }

  void run_instance(std::int64_t w, int statement, const Cell& position) {
    for (const PlaneRead& access : problem_.reads) {
      Cell source = value_at(w, position);
      std::ranges::transform(source, access.distance, source.begin(), std::minus{});
      if (access.statement == statement) read(source);
    }
    if (writer_ == statement) write(value_at(w, position));
  }

  [[nodiscard]] Cell address(Cell value) const {
    for (std::size_t axis = 1; axis + 1 < value.size(); ++axis) {
      value[axis] -= fold_.shift[axis - 1] * (value[0] / fold_.planes);
    }
    value[0] %= fold_.planes;
    return value;
  }

  void write(const Cell& value) {
    written_.insert(value);
    buffer_[address(value)] = value;
  }

  void read(const Cell& value) { lost_ = lost_ || (written_.contains(value) && buffer_[address(value)] != value); }

  const PlaneProblem& problem_;
  const PlaneFold& fold_;
  std::optional<int> writer_;
  std::vector<Cell> positions_;
  std::set<Cell> written_;
  std::map<Cell, Cell> buffer_;
  bool lost_ = false;
};

bool survives_simulation(const PlaneProblem& problem, const PlaneFold& fold) {
  std::vector<std::optional<int>> writers(problem.writers.begin(), problem.writers.end());
  writers.emplace_back();
  return std::ranges::none_of(writers, [&](std::optional<int> writer) {
    return PlaneSimulation(problem, fold, writer, false).loses_a_value() ||
           PlaneSimulation(problem, fold, writer, true).loses_a_value();
  });
}

PlaneProblem random_plane_problem(unsigned seed) {
  std::mt19937 random(seed);
  const auto below = [&](int limit) { return static_cast<int>(random() % limit); };
  PlaneProblem problem{1 + below(3), {}, {}, below(4) != 0, below(3) != 0, below(2) == 0};
  const int statements = seed % 2 == 0 ? 1 : PlaneSimulation::statements;
  for (int statement = 0; statement < statements; ++statement) {
    if (statements == 1 || below(2) == 0) problem.writers.push_back(statement);
  }
  for (int count = below(6); count > 0; --count) {
    Cell distance{problem.load_after_compute ? 1 + below(2) : below(3)};
    for (int axis = 0; axis < problem.plane_dimensions; ++axis) distance.push_back(below(3) - 1);
    problem.reads.push_back({below(statements), distance});
  }
  return problem;
}

class PlaneFolding : public testing::Test {
 protected:
  std::string folded(const PlaneProblem& problem) {
    const PlaneFold fold = fold_planes(context.get(), problem);
    EXPECT_EQ(fold.reason, "");
    EXPECT_TRUE(survives_simulation(problem, fold));
    return fmt::format("{} ({})", fold.planes, fmt::join(fold.shift, ", "));
  }

  Context context;
  const std::vector<Cell> five_points{{1, 1, 1}, {1, 0, 1}, {1, 2, 1}, {1, 1, 0}, {1, 1, 2}};
};

TEST_F(PlaneFolding, AnAccumulatorIsUpdatedInPlace) {
  EXPECT_EQ(folded(one_statement({{1, 0, 0}})), "1 (0)");
  EXPECT_EQ(folded(one_statement({{1, 0, 0}}, {.load_after_compute = false})), "2 (0)");
  EXPECT_EQ(folded(one_statement({{1, 0, 0}}, {.repeats = true})), "2 (0)");
}

TEST_F(PlaneFolding, AStencilSlidesOverItselfOnlyWhenItsRowsAreOrdered) {
  EXPECT_EQ(folded(one_statement(five_points)), "2 (0)");
  EXPECT_EQ(folded(one_statement(five_points, {.load_after_compute = false, .ordered_rows = true})), "2 (0)");
  EXPECT_EQ(folded(one_statement(five_points, {.ordered_rows = true})), "1 (3)");
}

TEST_F(PlaneFolding, ADiagonalReplacesTheOldestOneOnlyInTheSameLanes) {
  EXPECT_EQ(folded(one_statement({{1, -1}, {1, 0}, {2, 0}})), "2 ()");
  EXPECT_EQ(folded(one_statement({{1, 0}, {1, 1}, {2, 1}})), "3 ()");
}

TEST_F(PlaneFolding, TwoPlanesBackShiftEveryOtherWave) {
  EXPECT_EQ(folded(one_statement({{1, -2, 0}, {2, 0, 1}}, {.ordered_rows = true})), "2 (1)");
}

TEST_F(PlaneFolding, TheVectorLoopIsNeverOrdered) {
  EXPECT_EQ(folded(one_statement({{1, 0}, {1, 1}}, {.ordered_rows = true})), "2 ()");
}

TEST_F(PlaneFolding, AWriterReusesWhatEarlierStatementsHaveRead) {
  EXPECT_EQ(folded({1, {1}, {{0, {1, 0}}, {0, {1, 1}}}, true}), "1 ()");
  EXPECT_EQ(folded({1, {0}, {{1, {1, 0}}}, true}), "2 ()");
}

TEST_F(PlaneFolding, ALoadBetweenStatementsLetsTheFirstWorkInPlace) {
  PlaneProblem problem{
      .plane_dimensions = 2, .writers = {0}, .reads = {{0, {1, -1, 1}}, {1, {0, -1, 0}}}, .ordered_rows = true};
  EXPECT_EQ(folded(problem), "2 (0)");
  problem.load_before = 1;
  EXPECT_EQ(folded(problem), "1 (0)");
  problem.reads.push_back({1, {1, 0, 0}});
  EXPECT_EQ(folded(problem), "2 (0)");
}

TEST_F(PlaneFolding, TwentySevenPointsShiftByARowAndNotByASlab) {
  std::vector<Cell> distances = cube_cells(3, -2, 0);
  for (Cell& distance : distances) distance.insert(distance.begin(), 1);
  EXPECT_EQ(folded(one_statement(distances, {.ordered_rows = true, .repeats = true})), "1 (0, 1)");
}

TEST_F(PlaneFolding, TwentySevenPointsFitInASmallBudget) {
  std::vector<Cell> distances = cube_cells(3, 0, 2);
  for (Cell& distance : distances) distance.insert(distance.begin(), 1);
  const PlaneFold fold = fold_planes(context.get(), one_statement(distances, {.ordered_rows = true}), 800'000);
  EXPECT_EQ(fold.reason, "");
  EXPECT_EQ(fold.planes, 1);
  EXPECT_EQ(fold.shift, (Cell{3, 0}));
}

TEST_F(PlaneFolding, ASpentBudgetFallsBackAndSaysSo) {
  const PlaneProblem problem = one_statement(five_points, {.ordered_rows = true});
  unsigned long budget = 1;
  for (; fold_planes(context.get(), problem, budget).planes != 1; budget += 1 + budget / 16) {
    const PlaneFold fold = fold_planes(context.get(), problem, budget);
    ASSERT_EQ(fold.planes, 2);
    ASSERT_EQ(fold.shift, Cell{0});
    ASSERT_NE(fold.reason.find("budget"), std::string::npos);
  }
  EXPECT_GT(budget, 1U);
}

TEST_F(PlaneFolding, RefusesMalformedReads) {
  EXPECT_THROW(fold_planes(context.get(), one_statement({{-1, 0}})), std::invalid_argument);
  EXPECT_THROW(fold_planes(context.get(), one_statement({{1, 0}, {1}})), std::invalid_argument);
}

TEST_F(PlaneFolding, RandomKernelsLoseNoValueAndCouldNotUseLess) {
  int shifted = 0;
  for (unsigned seed = 0; seed < 100; ++seed) {
    SCOPED_TRACE(fmt::format("seed {}", seed));
    const PlaneProblem problem = random_plane_problem(seed);
    const PlaneFold fold = fold_planes(context.get(), problem);
    ASSERT_EQ(fold.reason, "");
    ASSERT_TRUE(survives_simulation(problem, fold));

    const Cell unshifted(problem.plane_dimensions - 1);
    if (fold.shift != unshifted) {
      ++shifted;
      EXPECT_FALSE(survives_simulation(problem, {fold.planes, unshifted, ""}));
    }
    if (fold.planes == 1 || problem.plane_dimensions == 3) continue;  // Too many shifts to try.
    for (const Cell& shift : cube_cells(problem.plane_dimensions - 1, -2, 2)) {
      EXPECT_FALSE(survives_simulation(problem, {fold.planes - 1, shift, ""}));
    }
  }
  EXPECT_GT(shifted, 5);
}

}  // namespace
}  // namespace cncc::poly
