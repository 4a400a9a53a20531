#include "long_runs/long_run_test.hpp"

namespace cncc::test {
namespace {

class Watching : public LongRun {
 protected:
  // Its second output is made by a step that throws at t = bad.
  void build_counter() {
    folder.write("count.cnc", R"(param T; param int bad = -1; [int x : t, i]; [int sum : t] reduce +;
env <- [pairs @ x : 3..T by 2, 1..2], [sum : 1..T];
(count : t, i) where 1 <= t <= T, 0 <= i < 4 <- [old @ x : t-1, i] else 0 -> [x : t, i], [sum : t]
  { if (t == bad) throw std::runtime_error("too far"); sum = x = old + i; })");
    build("count.cnc", {}, {"pairs", "sum"});
  }
};

TEST_F(Watching, CellsHaveTheItemsOwnIndicesOnAnyRanks) {
  build_counter();
  for (const int ranks : {1, 3}) {
    EXPECT_EQ(run(on_ranks(ranks) + program + Words{"T=13", "--watch", "sum:4"}).errors,
              "sum[4] = 24\nsum[8] = 48\nsum[12] = 72\n");
    EXPECT_EQ(run(on_ranks(ranks) + program + Words{"T=13", "--watch", "pairs:3"}).errors,
              "pairs[3, 1] = 3\npairs[3, 2] = 6\npairs[9, 1] = 9\npairs[9, 2] = 18\n");
  }
}

TEST_F(Watching, CellsAppearBeforeTheRunEnds) {
  build_counter();
  const ProcessResult result = run(program + Words{"T=1000", "bad=900", "--watch", "sum"});
  EXPECT_THAT(result.errors, testing::AllOf(testing::StartsWith("sum[1] = 6\nsum[2] = 12\n"), HasSubstr("too far")));
}

TEST_F(Watching, ItChangesNoResult) {
  build_plate();
  note_expected();
  expect_same_outputs(run(program + Words{"--watch", "heat", "--jitter", "1"}));
  EXPECT_EQ(steps(), all_steps);
}

TEST_F(Watching, AStopShowsEachRoundOnceAndNoneBeyondItsEnd) {
  build_cooling();
  note_expected();
  const int last = statistics().at("sizes").at("T");
  for (const int ranks : {1, 2}) {
    const ProcessResult result = run(on_ranks(ranks) + program + Words{"--watch", "hottest"});
    expect_same_outputs(result);
    std::istringstream lines(result.errors);
    int round = 0;
    for (std::string line; std::getline(lines, line);)
      EXPECT_THAT(line, testing::StartsWith(fmt::format("hottest[{}] = ", ++round)));
    EXPECT_EQ(round, last);
  }
}

TEST_F(Watching, MistakesAreNamed) {
  const Words command{"run", plate_graph, "N=3", "T=3", "--in", "initial=random", "--watch"};
  expect_refusal(command + Words{"heet"}, 2, "heet");
  expect_refusal(command + Words{"heat:0"}, 2, "--watch NAME:EVERY");
}

}  // namespace
}  // namespace cncc::test
