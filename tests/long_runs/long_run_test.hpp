// Builds a program once, and compares its runs with one that was left alone.
#pragma once

#include <fmt/format.h>

#include <map>
#include <nlohmann/json.hpp>

#include "cli/command_test.hpp"

namespace cncc::test {

inline const std::string plate_graph = CNCC_SOURCE_DIR "/tests/long_runs/graphs/plate.cnc";
inline const std::string cooling_graph = CNCC_SOURCE_DIR "/tests/long_runs/graphs/cooling.cnc";

constexpr int paused = 75;

inline Words operator+(Words words, const Words& more) {
  driver::append(words, more);
  return words;
}

inline Words on_ranks(int ranks) {
  return ranks == 1 ? Words{} : Words{"mpirun", "--oversubscribe", "-n", std::to_string(ranks)};
}

// The program that follows finds the signal waiting when it is ready for it, and so acts after its first piece.
inline Words with_signal(const std::string& name) {
  return {"env", "--block-signal=" + name, "sh", "-c", fmt::format(R"(kill -{} $$; exec "$@")", name), "sh"};
}

class LongRun : public CommandTest {
 protected:
  // Sets `program` to a command that saves each output as NAME.npy.
  void build(const std::string& graph, const Words& arguments, const Words& outputs) {
    output_of({"build", graph, "-o", "program"});
    program = Words{"./program", "--stats", "stats.json"} + arguments;
    outputs_ = outputs;
    expected_.clear();
    for (const std::string& name : outputs) program = program + Words{"--out", fmt::format("{0}={0}.npy", name)};
  }

  void build_plate(const Words& sizes = {"N=12", "T=20"}) {
    build(plate_graph, sizes + Words{"--in", "initial=random"}, {"result", "movie", "heat"});
  }

  void build_cooling() { build(cooling_graph, {"N=12", "--in", "initial=random"}, {"result", "movie", "hottest"}); }

  void note_expected(const Words& options = {}) {
    const ProcessResult result = run(program + options);
    ASSERT_EQ(result.status, 0) << result.errors;
    for (const std::string& name : outputs_) {
      expected_[name] = folder.read(name + ".npy");
      remove(folder.path() / (name + ".npy"));
    }
    all_steps = steps();
  }

  // Also removes the outputs, so that a later run has to write them again.
  void expect_same_outputs(const ProcessResult& result) const {
    ASSERT_EQ(result.status, 0) << result.errors;
    for (const auto& [name, bytes] : expected_) {
      EXPECT_TRUE(folder.read(name + ".npy") == bytes) << name;
      remove(folder.path() / (name + ".npy"));
    }
  }

  [[nodiscard]] nlohmann::json statistics() const { return nlohmann::json::parse(folder.read("stats.json")); }
  [[nodiscard]] std::int64_t steps() const { return statistics().at("steps"); }

  // Runs four rounds, saves them in the folder `saved`, and leaves.
  [[nodiscard]] ProcessResult run_a_piece(const Words& options = {}, int ranks = 1) const {
    return run(on_ranks(ranks) + with_signal("USR2") + program + saving + Words{"--jitter", "3"} + options);
  }

  static void expect_failure(const Words& command, const std::string& cause) {
    const ProcessResult result = run(command);
    EXPECT_EQ(result.status, 1) << cause;
    EXPECT_THAT(result.errors, HasSubstr(cause));
  }

  const Words saving{"--checkpoint", "saved"};
  Words program;
  std::int64_t all_steps = 0;

 private:
  Words outputs_;
  std::map<std::string, std::string> expected_;
};

}  // namespace cncc::test
