// What the passes of the plain plan decide: its loops over rounds, its arrays, its rims and the order of its loops.
#include <gmock/gmock.h>

#include "tiles/tiled_source.hpp"

namespace cncc::test {
namespace {

TiledSource plain_plan_of(const std::string& steps) { return TiledSource(steps, TiledSource::Plan::plain); }

const std::string over_rounds = " where 0 <= t < T, 0 <= i < N";

TEST(PlainPlan, AStencilRunsRoundByRoundInTwoSlices) {
  const TiledSource source = plain_plan_of(jacobi);
  EXPECT_EQ(source.stage().axes.at(0).kind, cnc::AxisPlan::Kind::sequential);
  EXPECT_FALSE(source.stage().axes.at(1).carries);
  EXPECT_THAT(source.item("u").moduli, testing::ElementsAre(2, 0));
}

TEST(PlainPlan, AValueThatOnlyItsSuccessorReadsTakesOneSlice) {
  const TiledSource source =
      plain_plan_of("(s : t, i)" + over_rounds + " <- [p @ u : t-1, i] else 0 -> [w @ u : t, i] { w = p + 1; }");
  EXPECT_THAT(source.item("u").moduli, testing::ElementsAre(1, 0));
}

TEST(PlainPlan, ARecurrenceThatKeepsAllItsValuesIsNotFolded) {
  const TiledSource source = plain_plan_of("env <- [u : 0..<T, 0..<N];" + jacobi);
  EXPECT_THAT(source.item("u").moduli, testing::ElementsAre(0, 0));
}

TEST(PlainPlan, ASliceThatEveryRoundReadsIsPinned) {
  const TiledSource source = plain_plan_of("env -> [u : -1, 0..<N]; (s : t, i)" + over_rounds +
                                           " <- [p @ u : t-1, i], [b @ u : -1, i] -> [w @ u : t, i] { w = p + b; }");
  EXPECT_THAT(source.item("u").moduli, testing::ElementsAre(1, 0));
  EXPECT_THAT(source.item("u").pins, testing::ElementsAre(testing::SizeIs(1), testing::IsEmpty()));
}

TEST(PlainPlan, AProbeJoinsTheLoopThatItWatches) {
  const auto moduli = [](const std::string& round) {
    const std::string probe =
        "(probe : t) where 0 <= t < T, N > 0 <- [p @ u : " + round + ", 0] -> [w @ v : t, 0] { w = p; }";
    return plain_plan_of(jacobi + probe).item("u").moduli;
  };
  EXPECT_THAT(moduli("t"), testing::ElementsAre(2, 0));
  EXPECT_THAT(moduli("T-1-t"), testing::ElementsAre(0, 0));
}

TEST(PlainPlan, ItemsShareAnArrayUnlessANeighbourIsStillNeeded) {
  const auto shares = [](const std::string& read) {
    const TiledSource source =
        plain_plan_of("(s : t, i)" + over_rounds + " -> [w @ u : t, i] { w = i; }" + "(d : t, i)" + over_rounds +
                      " <- " + read + " -> [w @ v : t, i] { w = p; }");
    return source.item("u").array == source.item("v").array;
  };
  EXPECT_TRUE(shares("[p @ u : t, i]"));
  EXPECT_FALSE(shares("[p @ u : t, N-1-i]"));
}

TEST(PlainPlan, ARecurrenceReadsItsColumnsFromATransposedCopy) {
  const TiledSource source = plain_plan_of(
      "(s : i, j) where 0 <= i < N, 0 <= j < N <- [p @ y : i, 0..<j], [q @ y : 0..<i, j] -> [w @ y : i, j] { w = 1; }");
  EXPECT_EQ(source.item("y").unit_dimension, 1);
  EXPECT_EQ(source.item("y (transposed)").unit_dimension, 0);
}

TEST(PlainPlan, ARimTakesThePlaceOfBorderTests) {
  const TiledSource source = plain_plan_of("env -> [u : -1, 0..<N];" + jacobi);
  EXPECT_EQ(source.plan().rims.size(), 1);
  EXPECT_TRUE(source.all<loops::SplitRow>().empty());
}

TEST(PlainPlan, AFallbackThatUsesItsTagHasNoRim) {
  const TiledSource source = plain_plan_of("env -> [u : -1, 0..<N]; (s : t, i)" + over_rounds +
                                           " <- [r @ u : t-1, i-1..i+1] else { t } -> [w @ u : t, i] { w = r(i); }");
  EXPECT_TRUE(source.plan().rims.empty());
  EXPECT_EQ(source.all<loops::SplitRow>().size(), 1);
}

TEST(PlainPlan, AHistogramRunsAlongItsValuesAndNotItsBins) {
  const TiledSource source = plain_plan_of(
      "[double value : i]; [int bins : k] reduce +; env -> [value : 0..<N]; env <- [bins : 0..<T] else 0;"
      "(s : i, k) where 0 <= i < N, 0 <= k < T <- [value : i] -> [bins : k] { bins = value < k; }");
  const cnc::StagePlan& tally = source.plan().stages.front();
  EXPECT_EQ(tally.axes.at(tally.loops.back()).name, "i");
}

TEST(PlainPlan, AComponentIndexIsNeitherTheRowNorTheUnitStride) {
  const TiledSource source = plain_plan_of(
      "(s : t, i, j)" + over_rounds + ", 0 <= j < 3 <- [p @ a : t-1, i+1, j] else 0 -> [w @ a : t, i, j] { w = p; }");
  EXPECT_EQ(source.stage().axes.at(source.stage().loops.back()).name, "i");
  EXPECT_EQ(source.item("a").unit_dimension, 1);
}

TEST(PlainPlan, AScaleAndABlurKeepTheirParallelAxes) {
  const TiledSource source =
      plain_plan_of("(s : t, i)" + over_rounds + " -> [w @ u : t, i] { w = i; } (d : t, i)" + over_rounds +
                    " <- [p @ u : t, i-1..i+1] else 0 -> [w @ v : t, i] { w = p(i+1); }");
  ASSERT_EQ(source.plan().stages.size(), 2);
  for (const cnc::StagePlan& stage : source.plan().stages)
    EXPECT_THAT(stage.axes, testing::Each(testing::Field(&cnc::AxisPlan::carries, false)));
}

}  // namespace
}  // namespace cncc::test
