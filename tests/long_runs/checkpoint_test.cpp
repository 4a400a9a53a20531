#include "long_runs/long_run_test.hpp"

namespace cncc::test {
namespace {

class Checkpoints : public LongRun {
 protected:
  // Each piece takes the next of the settings. Returns how many pieces were saved.
  int expect_same_in_pieces(const std::vector<std::pair<Words, int>>& settings) const {
    for (int piece = 0;; ++piece) {
      const auto& [options, ranks] = settings[piece % settings.size()];
      const ProcessResult result = run_a_piece(options, ranks);
      if (result.status == paused && piece < 50) continue;
      expect_same_outputs(result);
      EXPECT_LT(steps(), all_steps);
      return piece;
    }
  }
};

TEST_F(Checkpoints, SigtermSavesAndSaysHowToGoOn) {
  build_plate();
  note_expected();
  const ProcessResult first = run(with_signal("TERM") + program + saving + Words{"--jitter", "3"});
  EXPECT_EQ(first.status, paused);
  EXPECT_THAT(first.errors, HasSubstr("saved a checkpoint at t = 5 in 'saved'; run the same command again to go on"));
  EXPECT_THAT(folder.names(), ElementsAre("program", "saved", "stats.json"));

  const ProcessResult second = run(program + saving);
  EXPECT_THAT(second.errors, HasSubstr("going on at t = 5"));
  expect_same_outputs(second);
  EXPECT_EQ(steps(), all_steps / 20 * 16);
}

TEST_F(Checkpoints, Sigusr1SavesAndGoesOn) {
  build_plate();
  note_expected();
  expect_same_outputs(run(program + saving));
  EXPECT_FALSE(exists(folder.path() / "saved/checkpoint.json"));
  expect_same_outputs(run(with_signal("USR1") + program + saving));
  EXPECT_EQ(nlohmann::json::parse(folder.read("saved/checkpoint.json")).at("version"), 1);
}

TEST_F(Checkpoints, AStencilResumesOnOtherRanksThreadsTilesAndPlans) {
  build(heat_graph, {"N=30", "T=22", "--in", "initial=random"}, {"result"});
  note_expected();
  EXPECT_GE(expect_same_in_pieces({{{"--plan", "plain"}, 1},
                                   {{"--tile", "3"}, 3},
                                   {{"--tile", "7", "--threads", "3"}, 1},
                                   {{"--plan", "plain"}, 2}}),
            5);
}

TEST_F(Checkpoints, ASumKeepsItsTiles) {
  build_plate({"N=40", "T=14"});
  const Words first{"--plan", "plain", "--tile", "7"};
  note_expected(first);
  EXPECT_EQ(expect_same_in_pieces({{first, 1}, {{}, 2}, {{"--tile", "2x16x16"}, 1}, {{"--threads", "3"}, 1}}), 3);
}

TEST_F(Checkpoints, AnOpenSumMayHaveCellsThatWereGivenNothingYet) {
  folder.write("late.cnc", R"(param N; [int x : t, i]; [int most : i] reduce max; env <- [most : 0..<N];
(grow : t, i) where 0 <= t < N, 0 <= i < N <- [old @ x : t-1, i] else 0 -> [x : t, i] { x = old - i - 1; }
(note : t, i) where 0 <= i <= t < N <- [x : t, i] -> [most : i] { most = x; })");
  build("late.cnc", {"N=30"}, {"most"});
  note_expected();
  for (const Words& options : {Words{}, Words{"--align-tiles", "--tile", "3"}}) {
    EXPECT_GT(expect_same_in_pieces({{options, 1}}), 2);
    remove_all(folder.path() / "saved");
  }
}

TEST_F(Checkpoints, AStopResumes) {
  build_cooling();
  note_expected();
  EXPECT_GT(expect_same_in_pieces({{{}, 1}, {{"--tile", "5"}, 2}}), 2);
  EXPECT_EQ(statistics().at("stopped"), true);
}

TEST_F(Checkpoints, AFactorisationResumesAtAColumn) {
  build(CNCC_SOURCE_DIR "/stdlib/linalg/lu.cnc", {"N=14", "--in", "A=random"}, {"LU"});
  note_expected();
  EXPECT_GT(expect_same_in_pieces({{{}, 1}, {{"--tile", "3"}, 2}}), 2);
}

TEST_F(Checkpoints, PrintedOutputsAreWhole) {
  build(plate_graph, {"N=2", "T=9", "--in", "initial=random"}, {});
  const std::string whole = run(program).output;
  ASSERT_EQ(run_a_piece().status, paused);
  EXPECT_EQ(run(program + saving).output, whole);
  EXPECT_THAT(whole, HasSubstr("heat"));
}

TEST_F(Checkpoints, ThoseOfVersion1StillOpen) {
  const auto resume = [&](const std::string& stored) {
    note_expected();
    remove_all(folder.path() / "saved");
    copy(std::filesystem::path(CNCC_SOURCE_DIR "/tests/long_runs/stored/version-1") / stored, "saved");
    expect_same_outputs(run(program + saving));
    EXPECT_LT(steps(), all_steps);
  };
  build_cooling();
  resume("cooling");
  build_plate({"N=3", "T=20"});
  resume("plate");
}

TEST_F(Checkpoints, OneOfAnotherRunIsRefusedByNameAndKept) {
  build_plate();
  ASSERT_EQ(run_a_piece().status, paused);
  const std::string manifest = folder.read("saved/checkpoint.json");
  const auto refuses = [&](const std::string& graph, const Words& arguments, const std::string& cause) {
    expect_refusal(Words{"run", graph, "--checkpoint-every", "0"} + saving + arguments, 1, cause);
  };
  refuses(plate_graph, {"N=12", "T=21", "--in", "initial=random"}, "T = 20, and this one has 21");
  refuses(plate_graph, {"N=12", "T=20", "rate=0.1", "--in", "initial=random"}, "rate = 0.2, and this one has 0.1");
  refuses(plate_graph, {"N=12", "T=20", "--in", "initial=random:2"}, "other values in the input initial");
  refuses(heat_graph, {"N=12", "T=20", "--in", "initial=random"}, "another graph, plate");
  EXPECT_EQ(folder.read("saved/checkpoint.json"), manifest);
}

TEST_F(Checkpoints, AnOutputThatWasDiscardedCannotComeBack) {
  build(plate_graph, {"N=5", "T=20", "--in", "initial=random"}, {"result", "heat"});
  ASSERT_EQ(run_a_piece({"--out", "movie=none"}).status, paused);
  expect_failure(program + saving + Words{"--out", "movie=movie.npy"}, "add --out movie=none");
}

TEST_F(Checkpoints, AGraphWithNoLoopSaysSoAtOnce) {
  folder.write("map.cnc", R"(param N; [int x : i]; env <- [x : 0..<N];
(make : i) where 0 <= i < N -> [x : i] { x = 1; throw std::runtime_error("it has started"); })");
  expect_refusal(Words{"run", "map.cnc", "N=9"} + saving, 1, "cannot have checkpoints: it has no outer loop");
  EXPECT_FALSE(exists(folder.path() / "saved"));
}

}  // namespace
}  // namespace cncc::test
