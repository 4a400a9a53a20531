// Checkpoints after a kill, a full disk or a change to their files.
#include <random>

#include "long_runs/long_run_test.hpp"

namespace cncc::test {
namespace {

using Damage = LongRun;

TEST_F(Damage, EveryFileIsCheckedAndNamed) {
  build_plate();
  note_expected();
  ASSERT_EQ(run_a_piece().status, paused);
  int files = 0;
  for (const auto& entry : std::filesystem::directory_iterator("saved")) {
    const std::string name = entry.path();
    const std::string good = folder.read(name);
    std::string altered = good;
    altered[altered.size() - 9] ^= 1;
    for (const std::string& bad : {altered, good.substr(0, good.size() - 9), std::string()}) {
      folder.write(name, bad);
      expect_failure(program + saving, name);
    }
    folder.write(name, good);
    ++files;
  }
  EXPECT_EQ(files, 4);  // The manifest, the values and two outputs.
  expect_same_outputs(run(program + saving));
}

TEST_F(Damage, ALaterVersionIsNamed) {
  build_plate();
  folder.write("saved/checkpoint.json", R"({"format": "cncc checkpoint", "version": 99})");
  expect_failure(program + saving, "has the format version 99, and this program reads version 1");
}

TEST_F(Damage, AFullDiskKeepsTheLastCheckpoint) {
  build_plate();
  note_expected();
  ASSERT_EQ(run_a_piece().status, paused);
  for (const char* name : {"saved/values-2-0.bin", "saved/checkpoint.json.part"}) {
    std::filesystem::create_symlink("/dev/full", name);
    const ProcessResult result = run_a_piece();
    if (result.status == paused) continue;  // The trial of the folder has removed the link.
    EXPECT_EQ(result.status, 1);
    EXPECT_THAT(result.errors, testing::ContainsRegex("No space left on device; the one at t = 5 is kept"));
  }
  expect_same_outputs(run(program + saving));
}

TEST_F(Damage, AFullDiskDoesNotEndARunThatWasNotAskedToLeave) {
  build_plate();
  note_expected();
  std::filesystem::create_directory("saved");
  std::filesystem::create_symlink("/dev/full", "saved/values-1-0.bin");
  const ProcessResult result = run(with_signal("USR1") + program + saving);
  EXPECT_THAT(result.errors, HasSubstr("warning: no checkpoint was saved"));
  expect_same_outputs(result);
}

TEST_F(Damage, AHundredKillsAtRandomTimesLoseNothing) {
  build_plate({"N=60", "T=600"});
  note_expected();
  std::mt19937 random(1);
  int resumed = 0;
  // With a checkpoint after every round, most kills strike while one is being saved.
  const Words command = program + saving + Words{"--checkpoint-every", "0", "--jitter", "4"};
  for (int kills = 0; kills < 100;) {
    const ProcessResult result =
        run(Words{"timeout", "--foreground", "-s", "KILL", fmt::format("0.{:04}", 10 + random() % 600)} + command);
    resumed += result.errors.find("going on at") != std::string::npos ? 1 : 0;
    if (result.status == 128 + SIGKILL) {
      ++kills;
      continue;
    }
    if (result.status == 124) continue;  // It ended by itself just then.
    expect_same_outputs(result);
    remove_all(folder.path() / "saved");
    if (HasFailure()) return;
  }
  expect_same_outputs(run(program + saving));
  RecordProperty("resumed", resumed);
}

}  // namespace
}  // namespace cncc::test
