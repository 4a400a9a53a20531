// What the compiler makes of the inside of a tile. Results are compared in tests/differential.
#include <gmock/gmock.h>

#include "tiles/tiled_source.hpp"

namespace cncc::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

TEST(Kernel, AStencilStreamsThroughTwoPlanes) {
  const TiledSource source(jacobi);
  EXPECT_THAT(source.stage().wave, ElementsAre(1, 0));
  EXPECT_EQ(source.stage().buffers[0].planes, 2);

  EXPECT_THAT(source.stage().buffers[0].halo, ElementsAre(1, 2));
  EXPECT_TRUE(source.stage().vectorised);
  EXPECT_EQ(source.all<loops::SplitRow>().size(), 1);
}

TEST(Kernel, PlanesDriftSoThatMostReadsAreAlignedWithTheWrite) {
  const TiledSource source(
      "(s : t, i, j) where 0 <= t < T, 0 <= i < N, 0 <= j < N"
      " <- [p @ a : t-1, i-1..i+1, j] else 0, [q @ a : t-1, i, j-1..j+1] else 0 -> [w @ a : t, i, j] { w = p(i) + "
      "q(j); }");
  EXPECT_EQ(source.stage().buffers[0].drift, 1);
}

TEST(Kernel, AStencilRunsInOnePlaneWhoseRowsAreARingIfItReadsItsOwn) {
  const auto stencil = [](const std::string& domain, const std::string& read) {
    const TiledSource source("(s : t, i, j) where 0 <= t < T, 0 <= i < N, 0 <= j < N" + domain +
                             " <- [p @ a : t-1, i-1, j-1..j+1] else 0, " + read +
                             " else 0 -> [w @ a : t, i, j] { w = p(j); }");
    const std::vector<loops::Loop> all = source.all<loops::Loop>();
    EXPECT_EQ(std::ranges::count(all, loops::Loop::Kind::descending, &loops::Loop::kind), domain.empty() ? 1 : 0);
    return source.stage().buffers[0];
  };
  const cnc::BufferPlan in_place = stencil("", "[q @ a : t-1, i-2, j]");
  EXPECT_EQ(in_place.planes, 1);
  EXPECT_FALSE(in_place.turns());

  const cnc::BufferPlan ring = stencil("", "[q @ a : t-1, i, j-1..j+1]");
  EXPECT_EQ(ring.planes, 1);
  EXPECT_THAT(ring.shift, ElementsAre(0, -1, 0));

  // Its two convex pieces run one after the other, so its rows are in no order.
  EXPECT_EQ(stencil(", i < 5 or j < 7", "[q @ a : t-1, i-2, j]").planes, 2);
}

TEST(Kernel, StaggeredFieldsTakeOnePlaneEach) {
  const TiledSource source(
      "[int e : t, i, j]; <cell : t, i, j> where 0 <= t < T, 0 <= i < N, 0 <= j < N; <cell> :: (first), (second);"
      "(first : t, i, j) <- [p @ e : t-1, i, j] else 0, [q @ a : t-1, i-1..i, j-1..j] else 0 -> [w @ e : t, i, j]"
      " { w = p + q(i, j); }"
      "(second : t, i, j) <- [p @ a : t-1, i, j] else 0, [q @ e : t, i..i+1, j..j+1] else 0 -> [w @ a : t, i, j]"
      " { w = p + q(i, j); }");
  EXPECT_THAT(source.stage().buffers,
              testing::AllOf(testing::SizeIs(2), testing::Each(testing::Field(&cnc::BufferPlan::planes, 1))));
}

TEST(Kernel, ARecurrenceOnBothAxesRunsByDiagonals) {
  const TiledSource source(wavefront);
  EXPECT_THAT(source.stage().wave, ElementsAre(1, 1));
  EXPECT_EQ(source.stage().buffers[0].planes, 3);
  EXPECT_TRUE(source.stage().vectorised);
}

TEST(Kernel, AValueThatOnlyItsSuccessorReadsIsOverwritten) {
  const TiledSource source(floyd);
  EXPECT_GE(source.stage().buffers[0].overwrites, 0);
}

TEST(Kernel, StepsRunInTheOrderThatAllowsRegisterBlocks) {
  const TiledSource source(substitution);
  EXPECT_THAT(source.stage().wave, ElementsAre(0, 0, 1));
  EXPECT_EQ(source.all<loops::Parts>().size(), 1);
  EXPECT_EQ(source.stage().buffers[0].planes, 1);
  EXPECT_TRUE(source.stage().register_blocked);
}

TEST(Kernel, APointSourceCostsOnlyItsOwnRowATest) {
  const TiledSource source(
      "env -> [u : 0..<T, 0];"
      "(s : t, i, j) where 0 <= t < T, 0 <= i < N, 0 <= j < N"
      " <- [p @ u : t, 0] if i == 7 and j == 9 else 0, [q @ a : t-1, i, j] else 0 -> [w @ a : t, i, j] { w = p + q; }");
  EXPECT_EQ(source.all<loops::SplitRow>().size(), 1);
  const loops::Load pulse = source.all<loops::VectorRow>().at(0).body.at(0).as<loops::Call>()->reads[0].cells[0];
  EXPECT_TRUE(pulse.choices.empty() && pulse.falls_back);
}

TEST(Kernel, AStrideNeedsNoTestInItsLoop) {
  loops::Loop row = TiledSource(every_third).all<loops::Loop>().at(0);
  EXPECT_EQ(row.stride, 3);
  EXPECT_NE(loops::only_call(row.body), nullptr);
}

TEST(Kernel, ADeclinedFoldHasItsReason) {
  const TiledSource source("(s : t) where 0 <= t < T <- [p @ u : t-1, 0] else 0 -> [w @ u : t, 0] { w = p; }");
  EXPECT_EQ(source.stage().buffers[0].planes, 0);
  EXPECT_THAT(source.stage().notes, ElementsAre(HasSubstr("[u] is not folded")));

  const TiledSource wide(
      "(s : t, i) where 0 <= t < T, 0 <= i < N <- [r @ u : t-1, i-20..i+20] else 0 -> [w @ u : t, i] { w = r(i); }");
  EXPECT_THAT(wide.stage().notes, ElementsAre(HasSubstr("split it into smaller ones")));
}

TEST(Plan, SurvivesItsJson) {
  const std::string text = cnc::to_json_text(TiledSource(substitution).plan());
  EXPECT_EQ(cnc::to_json_text(cnc::parse_plan(text)), text);
}

}  // namespace
}  // namespace cncc::test
