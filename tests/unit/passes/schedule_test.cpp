#include "passes/schedule.hpp"

#include <fmt/format.h>
#include <gmock/gmock.h>

#include "poly/prove.hpp"
#include "sema/analyse.hpp"

namespace cncc::passes {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using Lines = std::vector<std::string>;

// "steps: axes", with a sequential axis in <> and one that stays whole in [].
std::string describe(const Stage& stage, const Dataflow& flow) {
  Lines steps;
  Lines axes;
  for (const Statement& statement : stage.statements) steps.push_back(flow.actions[statement.action].name);
  for (const cnc::AxisPlan& axis : stage.axes) {
    using Kind = cnc::AxisPlan::Kind;
    axes.push_back(axis.kind == Kind::tiled        ? axis.name
                   : axis.kind == Kind::sequential ? "<" + axis.name + ">"
                                                   : "[" + axis.name + "]");
  }
  return fmt::format("{}: {}", fmt::join(steps, " "), fmt::join(axes, ", "));
}

// The stages, or the error and its help.
Lines stages_of(const std::string& steps, unsigned long budget = poly::step_budget) {
  Sources sources;
  Diagnostics diagnostics;
  const poly::Context isl;
  const std::string text = "param N, T; [int u : t, i]; [int v : t, i]; [int a : t, i, j]; [int b : t, i, j];" + steps;
  const std::optional<ir::Graph> graph = sema::analyse(sources.add("test.cnc", text), {}, sources, diagnostics);
  const std::optional<poly::Model> model = graph ? poly::prove(isl.get(), *graph, diagnostics) : std::nullopt;
  if (!model) throw std::logic_error(render(diagnostics, sources));
  try {
    const auto scheduled = schedule(*model, budget);
    Lines lines;
    for (const Stage& stage : scheduled->stages) lines.push_back(describe(stage, scheduled->flow));
    return lines;
  } catch (const ScheduleError& error) {
    return {error.message, error.help};
  }
}

// A step over t and i, or over t, i and j. Each read has a fallback.
std::string step(const std::string& name, const std::string& written, const Lines& read, const std::string& more = "") {
  const bool has_j = written[0] < 'u';
  Lines reads;
  for (const std::string& item : read) reads.push_back(fmt::format("[r{} @ {}] else 0", reads.size(), item));
  return fmt::format("({} : t, i{}) where 0 <= t < T, 0 <= i < N{}{} <- {} -> [w @ {}] {{ w = 1; }}\n", name,
                     has_j ? ", j" : "", has_j ? ", 0 <= j < N" : "", more, fmt::join(reads, ", "), written);
}

const std::string jacobi = step("s", "u : t, i", {"u : t-1, i-1..i+1"});
const std::string floyd = step("s", "a : t, i, j", {"a : t-1, i, j", "a : t-1, i, t", "a : t-1, t, j"});
const std::string leapfrog =
    step("e", "u : t, i", {"u : t-1, i", "v : t-1, i-1..i"}) + step("h", "v : t, i", {"v : t-1, i", "u : t, i..i+1"});

TEST(Axes, AreTheLeastSkewsOfTheTagVariables) {
  EXPECT_THAT(stages_of(step("s", "u : t, i", {"u : t-1, i", "u : t, i-1"})), ElementsAre("s: t, i"));
  EXPECT_THAT(stages_of(jacobi), ElementsAre("s: t, t+i"));
  EXPECT_THAT(stages_of(step("s", "u : t, i", {"u : t-1, i-3..i+3"})), ElementsAre("s: t, 3*t+i"));
  EXPECT_THAT(
      stages_of(step("s", "a : t, i, j", {"a : t, i-1, j-1..j+1", "a : t, i, j-1", "a : t-1, i..i+1, j-1..j+1"})),
      ElementsAre("s: t, t+i, 2*t+i+j"));
}

TEST(Axes, RunDownwardsWhereTheValuesDo) {
  EXPECT_THAT(stages_of(step("s", "u : t, i", {"u : t+1, i", "u : t, i-1"})), ElementsAre("s: -t, i"));
}

TEST(Axes, AreNotSpoiltByABorderStep) {
  EXPECT_THAT(stages_of(step("rim", "u : t, i", {"u : t-1, i"}, ", i == 0 or i == N-1") +
                        step("s", "u : t, i", {"u : t-1, i-1..i+1"}, ", 0 < i < N-1")),
              ElementsAre("rim s: t, t+i"));
}

TEST(Axes, AreSharedByStepsThatAlternate) {
  EXPECT_THAT(stages_of(leapfrog), ElementsAre("e h: t, t+i"));
  EXPECT_THAT(stages_of(step("even", "u : t, i", {"u : t-1, i-1..i+1"}, ", t % 2 == 0") +
                        step("odd", "u : t, i", {"u : t-1, i-1..i+1"}, ", t % 2 == 1")),
              ElementsAre("even odd: t, t+i"));
}

TEST(Axes, AreSkewedByTimeAloneWhereThatIsEnough) {
  const auto colour = [](const std::string& name, const std::string& time, int parity) {
    return step(name, "a : t, i, j",
                {"a : " + time + ", i-1, j", "a : " + time + ", i+1, j", "a : " + time + ", i, j-1",
                 "a : " + time + ", i, j+1"},
                fmt::format(", (i + j) % 2 == {}", parity));
  };
  EXPECT_THAT(stages_of(colour("red", "t-1", 0) + colour("black", "t", 1)), ElementsAre("red black: t, 2*t+i, 2*t+j"));
}

TEST(Axes, FollowEachPartOfAStepThatRunsOutwards) {
  const std::string outwards = R"([int x : i];
    (s : i) where -N <= i <= N <- [l @ x : i-1] if i > 0 else [x : i+1] if i < 0 else 0 -> [x : i] { x = l; })";
  EXPECT_THAT(stages_of(outwards), ElementsAre(testing::EndsWith("s: i"), "s: -i"));
}

TEST(Fusion, JoinsStepsThatReadNearBy) {
  EXPECT_THAT(stages_of(step("p", "u : t, i", {"u : t-1, i"}) + step("q", "v : t, i", {"u : t, i-1..i+1"})),
              ElementsAre("p q: t, i"));
}

TEST(Fusion, LeavesStepsApartThatReadFarAwayOrHaveALine) {
  const std::string first = step("p", "u : t, i", {"u : t-1, i"});
  EXPECT_THAT(stages_of(first + step("q", "v : t, i", {"u : t, i", "u : t, N-1-i"})),
              ElementsAre("p: t, i", "q: t, i"));
  EXPECT_THAT(stages_of(first + step("q", "v : t, i", {"u : t, i"}) + "tile (q) size 4, 4;"),
              ElementsAre("p: t, i", "q: t, i"));
}

TEST(SequentialPrefix, HoldsWhatNoSkewOrders) {
  EXPECT_THAT(stages_of(floyd), ElementsAre("s: <t>, i, j"));
  EXPECT_THAT(stages_of(step("s", "u : t, i", {"u : t-1, i", "u : t-1, N-1-i"})), ElementsAre("s: <t>, i"));
}

TEST(SequentialPrefix, IsSharedBySweepsInOppositeDirections) {
  EXPECT_THAT(stages_of(step("up", "u : t, i", {"u : t, i-1", "v : t-1, i"}) +
                        step("down", "v : t, i", {"v : t, i+1", "u : t, i"})),
              ElementsAre("up: <t>, i", "down: <t>, -i"));
}

TEST(SequentialPrefix, IsChosenOverABandThatIsTooNarrowForAWavefront) {
  // Three sweeps over a grid of half the size, in each round.
  EXPECT_THAT(stages_of(R"(
    (fine : t, i) where 0 <= t < T, 0 <= i < N <- [c @ a : t-1, 2, i/2] else 0 -> [u : t, i] { u = c; }
    (half : t, k, i) where 0 <= t < T, 0 <= k <= 2, 0 <= 2*i < N
      <- [u : t, 2*i], [c @ a : t, k-1, i-1..i+1] else 0, [far @ a : t-1, k, 0] else 0 -> [a : t, k, i] { a = u; })"),
              testing::Each(HasSubstr(": <t>")));
}

TEST(SequentialPrefix, IsFoundForALongLoopOfUnlikeSteps) {
  std::string loop;
  constexpr int levels = 14;
  for (int level = 0; level < levels; ++level) {
    loop += fmt::format(
        R"([int grid{0} : t, i, j]; [int row{0} : t, i];
        (spread{0} : t, i, j) where 0 <= t < T, 0 <= i < N, 0 <= j < N
          <- [r @ row{1} : t + {2}, (i + j)/2] else 0 -> [w @ grid{0} : 2*t, i, j] {{ w = r; }}
        (fold{0} : t, i) where 0 <= t < T, 0 <= i < N <- [r @ grid{0} : 2*t, i, N-1-i] -> [w @ row{0} : t, i] {{ w = r; }})",
        level, (level + levels - 1) % levels, level == 0 ? 1 : 0);
  }
  const Lines stages = stages_of(loop);
  EXPECT_EQ(stages.size(), 2 * levels);
  EXPECT_THAT(stages, testing::Each(HasSubstr(": <-t>, i")));
}

TEST(TileLine, FixesLegalAxes) {
  EXPECT_THAT(stages_of(jacobi + "tile (s) along t + i, t - i;"), ElementsAre("s: t+i, t-i"));
  EXPECT_THAT(stages_of(jacobi + "tile (s) along t, i size 1, 8;"), ElementsAre("s: <t>, i"));
  EXPECT_THAT(stages_of(jacobi + "tile (s) along t;"), ElementsAre("s: t, [i]"));
  EXPECT_THAT(stages_of(floyd + "tile (s) along j, i;"), ElementsAre("s: <t>, j, i"));
}

TEST(TileLine, IsRefusedWhereTilesWouldWaitForEachOther) {
  EXPECT_THAT(stages_of(jacobi + "tile (s) along t, i;"),
              ElementsAre(HasSubstr("values flow both ways along `i`"), "these axes are legal: along t, t+i"));
  EXPECT_THAT(stages_of(floyd + "tile (s) along t, i, j;"),
              ElementsAre(HasSubstr("values flow both ways along `i`"), HasSubstr("size 1")));
}

TEST(TileLine, OnTwoStepsOfALoopMakesTheLoopSequential) {
  EXPECT_THAT(stages_of(leapfrog + "tile (e) size 8; tile (h) size 4;"), ElementsAre("e: <t>, i", "h: <t>, i"));
}

TEST(Budget, WhenSpentAtAnyPointIsReportedAsSuch) {
  for (const std::string& graph : {leapfrog, floyd, jacobi + "tile (s) along t, t + i;"}) {
    const Lines unlimited = stages_of(graph);
    unsigned long budget = 1;
    for (Lines found; (found = stages_of(graph, budget)) != unlimited; budget += 1 + budget / 2) {
      ASSERT_THAT(found.at(0), HasSubstr("takes too long to find")) << budget;
    }
    EXPECT_GT(budget, 1);
  }
}

}  // namespace
}  // namespace cncc::passes
