// The rewrites of the loop IR, and the check that follows each of them.
#include <gmock/gmock.h>

#include "ir/expressions.hpp"
#include "loops/check.hpp"
#include "tiles/tiled_source.hpp"

namespace cncc::test {
namespace {

constexpr auto plainly = TiledSource::Plan::plain;

const std::string over_square = "env -> [x : 0..<N, 0..<N]; (s : i, j) where 0 <= i < N, 0 <= j < N";

TEST(Rewrites, StopAtTheNamedOne) {
  EXPECT_TRUE(TiledSource(jacobi, TiledSource::Plan::tiled, "lower").all<loops::Count>().empty());
  const TiledSource peeled(jacobi, TiledSource::Plan::tiled, "peel");
  EXPECT_EQ(peeled.all<loops::Count>().size(), 1);
  EXPECT_EQ(peeled.all<loops::SplitRow>().size(), 1);
  EXPECT_TRUE(peeled.all<loops::VectorRow>().empty());
}

TEST(Rewrites, RecurrencesAlongRowsRunInStripsOfRows) {
  const TiledSource source("env <- [y : 0..<N, 0..<N];" + over_square +
                               " <- [p @ x : i, j], [q @ y : i, j-1] else 0 -> [w @ y : i, j] { w = p + q; }",
                           plainly);
  EXPECT_THAT(source.all<loops::Loop>(), testing::Contains(testing::Field(&loops::Loop::stride, 8)));
}

TEST(Rewrites, ASumOfProductsStaysInRegisters) {
  const TiledSource source(
      "[int c : i, j] reduce +; env -> [x : 0..<N, 0..<N];"
      "(s : i, j, k) where 0 <= i < N, 0 <= j < N, 0 <= k < N <- [p @ x : i, k], [q @ x : k, j] -> [c : i, j] { c = p "
      "* q; }",
      plainly);
  const loops::Accumulate block = source.all<loops::Accumulate>(0).at(0);
  EXPECT_EQ(block.packed.size(), 1);
  EXPECT_EQ(block.shared.size(), 1);
  EXPECT_FALSE(block.otherwise.empty());
}

TEST(Rewrites, OnlyWhatARowSharesIsLoadedBeforeIt) {
  const TiledSource source(over_square + " <- [p @ x : i, j], [q @ x : i, 0] -> [w @ y : i, j] { w = p * q; }",
                           plainly);
  const std::vector<loops::Hold> holds = source.all<loops::Hold>();
  ASSERT_EQ(holds.size(), 1);
  EXPECT_EQ(holds[0].from.indices.at(1), cnc::Expr::constant(0));
}

TEST(Rewrites, AWideViewThrowsOnlyAfterItsRow) {
  const TiledSource source(over_square + " <- [p @ x : i, 0..j] -> [w @ y : i, j] { w = p(j / 2); }", plainly);
  loops::Retry retry = source.all<loops::Retry>().at(0);
  EXPECT_FALSE(loops::only_call(retry.again.at(0).as<loops::Loop>()->body)->faulty.has_value());
  EXPECT_EQ(loops::call_in_lanes(retry.attempt.at(0))->faulty, retry.faulty);
}

TEST(Rewrites, ARowThatWorksInPlaceRunsOnlyTheStepAtFaultAgain) {
  const auto only_the_step = [](const std::string& read) {
    const TiledSource source(
        "env -> [x : 0..0, 0..<N]; (s : t, i) where 0 <= t < T, 0 <= i < N <- [p @ x : 0, 0..<N], " + read +
            " else 0 -> [w @ u : t, i] { w = p(q); }",
        plainly);
    return source.all<loops::Retry>().at(0).variable.has_value();
  };
  EXPECT_TRUE(only_the_step("[q @ u : t-1, i]"));
  EXPECT_FALSE(only_the_step("[q @ u : t-1, N-1-i]"));
}

TEST(Rewrites, TheRowsOfALightSumRunSideBySide) {
  const auto grouped = [](const std::string& rest) {
    return TiledSource(over_square + rest, plainly).plan().stages[0].grouped;
  };
  EXPECT_TRUE(grouped(" <- [p @ x : i, j] -> [total : i] { total = p; }"));
  EXPECT_TRUE(grouped(" <- [p @ x : i, j] -> [total : j] { total = p; }"));
  EXPECT_FALSE(grouped(" <- [p @ x : i, j] -> [total : i], [y : i, j] { total = y = p; }"));
}

TEST(Rewrites, ASumAlongARowHasATotalOfItsOwn) {
  const TiledSource source(over_square + " <- [p @ x : i, j] -> [total : i] { total = p; }", plainly);
  EXPECT_EQ(source.all<loops::VectorRow>(0).at(0).totals.size(), 1);
}

TEST(Rewrites, ARowIsCutWhereItMeetsAColumnThatItReads) {
  const auto rows = [](const std::string& column) {
    const TiledSource source(
        "env -> [a : 0, 0..<N, 0..<N]; (s : t, i, j) where 0 <= t < N, 0 <= i < N, 0 <= j < N"
        " <- [p @ a : t, 0..<N, j], [q @ a : t, 0..<N, " +
            column + "] -> [w @ a : t+1, i, j] { w = p(i) + q(i); }",
        plainly);
    return std::ranges::count(source.all<loops::Loop>(), loops::Loop::Kind::independent, &loops::Loop::kind);
  };
  EXPECT_EQ(rows("t"), 3);  // Before the column, behind it, and all of row t.
  EXPECT_EQ(rows("0"), 1);
}

TEST(Rewrites, ARowThatReadsManyBytesHasACopyForSmallOnes) {
  const auto small = [](const std::string& type, const std::string& window) {
    const TiledSource source("[" + type +
                                 " b : i, j]; env -> [b : -2..N+1, -2..N+1];"
                                 "(s : i, j) where 0 <= i < N, 0 <= j < N <- [p @ b : " +
                                 window + "] -> [w @ y : i, j] { w = p(i, j); }",
                             plainly);
    return source.all<loops::VectorRow>().at(0).small;
  };
  const loops::VectorRow::SmallBytes nine = small("uint8_t", "i-1..i+1, j-1..j+1").value();
  EXPECT_EQ(nine.limit, 7);
  EXPECT_THAT(nine.stretches,
              testing::AllOf(testing::SizeIs(3),
                             testing::Each(testing::Field(&loops::VectorRow::SmallBytes::Stretch::beyond, 2))));
  EXPECT_EQ(small("int8_t", "i-2..i+2, j-2..j+2").value().limit, 3);
  EXPECT_FALSE(small("uint8_t", "i..i, j-1..j+1").has_value());
  EXPECT_FALSE(small("int", "i-1..i+1, j-1..j+1").has_value());
}

const std::string five_points =
    "(s : t, i, j) where 0 <= t < T, 0 <= i < N, 0 <= j < N"
    " <- [p @ a : t-1, i-1..i+1, j] else 0, [q @ a : t-1, i, j-1..j+1] else 0 -> [w @ a : t, i, j] { w = p(i) + q(j); "
    "}";

TEST(Rewrites, ADescendingRowPrefetchesOnlyTheRowThatIsNew) {
  const std::vector<loops::Place> ahead = TiledSource(five_points).all<loops::VectorRow>().at(0).ahead;
  ASSERT_EQ(ahead.size(), 1);
  EXPECT_EQ(ir::linear(ahead[0].indices.at(0)).constant, -3);  // The skewed stencil reads two rows back.
  EXPECT_TRUE(TiledSource(five_points, plainly).all<loops::VectorRow>().at(0).ahead.empty());
}

TEST(Rewrites, AnAscendingRowPrefetchesIfItReadsManyOthers) {
  const TiledSource source(
      "(s : t, i, j) where 0 <= t < T, 0 <= i < N, 0 <= j < N <- [p @ a : t-1, i-7..i+7, j] else 0"
      " -> [w @ a : t, i, j] { w = p(i); }",
      plainly);
  EXPECT_EQ(source.all<loops::VectorRow>().at(0).ahead.size(), 2);  // The furthest that it reads, and its own.
}

TEST(Rewrites, ABorderLoadsFromScratchBeforeItTests) {
  const loops::SplitRow row = TiledSource(five_points).all<loops::SplitRow>().at(0);
  EXPECT_TRUE(row.border.at(0).as<loops::Call>()->reads[0].cells[0].choices.at(0).eager);
}

// for i in 0..9: cells[i] = ...
class LoopCheck : public testing::Test {
 protected:
  LoopCheck() {
    kernel.buffers.push_back({.name = "cells", .rank = 1});
    loops::Call call{.writes = {{.cells = {{{cnc::Expr::always(), {.indices = {ir::variable(0)}}}}}}}};
    kernel.body.push_back({loops::Loop{.range = {kernel.add_variable("i"), {}, cnc::Expr::constant(9)},
                                       .kind = loops::Loop::Kind::independent,
                                       .body = {{std::move(call)}}}});
  }

  loops::Loop& loop() { return *kernel.body[0].as<loops::Loop>(); }
  loops::Place& place() { return loop().body[0].as<loops::Call>()->writes[0].cells[0][0].place; }

  [[nodiscard]] std::string fault() const {
    try {
      loops::check(kernel, "some pass");
    } catch (const std::logic_error& error) {
      return error.what();
    }
    return {};
  }

  loops::Kernel kernel;
};

TEST_F(LoopCheck, AcceptsARightKernel) { EXPECT_EQ(fault(), ""); }

TEST_F(LoopCheck, AVariableEndsWithItsLoop) {
  kernel.body.push_back({loops::Count{ir::variable(0)}});
  EXPECT_THAT(fault(), testing::EndsWith("after `some pass`: i is used where it is not defined"));
}

TEST_F(LoopCheck, AVariableIsDefinedOnce) {
  loop().body.push_back({loops::Let{0, {}}});
  EXPECT_THAT(fault(), testing::EndsWith("i is defined twice"));
}

TEST_F(LoopCheck, APlaceHasTheRankOfItsBuffer) {
  place().indices.clear();
  EXPECT_THAT(fault(), testing::EndsWith("a place does not fit cells"));
}

TEST_F(LoopCheck, ALocalNeedsItsDefinition) {
  place() = {loops::Place::Kind::local, kernel.add_local("held", loops::Local::Kind::held, 0), {}};
  EXPECT_THAT(fault(), testing::EndsWith("a local is used where it is not defined"));
}

TEST_F(LoopCheck, OnlyAReducingLoopMayUpdateOneValue) {
  kernel.buffers[0].combines = true;
  place().indices = {cnc::Expr::constant(0)};
  EXPECT_THAT(fault(), testing::EndsWith("independent iterations update one value"));
  loop().kind = loops::Loop::Kind::reducing;
  EXPECT_EQ(fault(), "");
}

}  // namespace
}  // namespace cncc::test
