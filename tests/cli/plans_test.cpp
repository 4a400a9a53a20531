// The choice between a graph's plans, and what a run in phases promises: its memory, its sums and its threads.
#include <nlohmann/json.hpp>

#include "cli/command_test.hpp"
#include "driver/files.hpp"

namespace cncc::test {
namespace {

class Plans : public CommandTest {
 protected:
  static nlohmann::json explained(const std::string& graph, Words words) {
    words.insert(words.begin(), {"explain", graph, "--json"});
    return nlohmann::json::parse(output_of(words));
  }

  static nlohmann::json read_json(const std::string& path) {
    return nlohmann::json::parse(driver::read_file(path).value_or(""));
  }
};

TEST_F(Plans, OptionsAndRanksChooseBetweenThem) {
  const auto plan = [](Words words) {
    words.insert(words.end(), {"N=100", "T=50"});
    return explained(heat_graph, words).at("plan");
  };
  EXPECT_EQ(plan({}), "plain");
  EXPECT_EQ(plan({"--plan", "tiled"}), "tiled");
  EXPECT_EQ(plan({"--tile", "8"}), "tiled");
  EXPECT_EQ(plan({"--tile", "8", "--plan", "plain"}), "plain");
  EXPECT_EQ(plan({"--ranks", "4"}), "tiled");
  expect_refusal({"explain", heat_graph, "N=1", "T=1", "--plan", "fast"}, 2, "--plan takes plain or tiled");
}

TEST_F(Plans, ExplainedMemoryIsWithinAFactorOfTwo) {
  for (const char* plan : {"plain", "tiled"}) {
    const Words words{"N=1500", "T=40", "--threads", "2", "--plan", plan};
    Words command{"run", heat_graph, "--in", "initial=random", "--out", "result=none", "--stats", "stats.json"};
    command.insert(command.end(), words.begin(), words.end());
    output_of(command);
    const double peak = read_json("stats.json").at("ranks").at(0).at("peak_bytes");
    const double predicted = explained(heat_graph, words).at("predicted_peak_bytes");
    EXPECT_THAT(predicted / peak, testing::AllOf(testing::Gt(0.5), testing::Lt(2))) << plan;
  }
}

TEST_F(Plans, ASumNeitherDriftsNorVariesNorGrows) {
  folder.write("sum.cnc", R"(param N;
[float tenths] reduce +; [float mixed] reduce +;
env <- [tenths] else 0, [mixed] else 0;
(add : i) where 0 <= i < N -> [tenths], [mixed] { tenths = 0.1f; mixed = 1.0f / (1 + i % 977); })");
  const auto sums = [](Words words) {
    words.insert(words.begin(), {"run", "sum.cnc", "N=1000000", "--stats", "stats.json"});
    return output_of(words);
  };
  const std::string alone = sums({"--tile", "3", "--threads", "1"});
  EXPECT_NEAR(std::stod(alone.substr(alone.find('=') + 1)), 1e5, 1);
  EXPECT_EQ(sums({"--tile", "3", "--threads", "5"}), alone);
  EXPECT_LT(read_json("stats.json").at("ranks").at(0).at("peak_bytes"), 1 << 20);
  const std::string chosen = sums({"--threads", "1"});
  EXPECT_EQ(sums({"--threads", "7"}), chosen);
  EXPECT_EQ(sums({"--ranks", "2", "--place", "block"}), chosen);
}

TEST_F(Plans, ThreadsShareADeepStencilByWholeTiles) {
  folder.write("deep.cnc", R"(param Z, N, T; [float p : t, z, y, x]; env <- [p : T, 0, 0, 0] else 0;
(advance : t, z, y, x) where 0 <= t <= T, 0 <= z < Z, 0 <= y < N, 0 <= x < N
  <- [deep @ p : t-1, z-4..z+4, y, x] else 0 -> [p : t, z, y, x] { p = deep(z-4) + deep(z+4) + 1; })");
  const Words words{"Z=16", "N=1000", "T=3", "--threads", "2", "--plan", "plain"};
  Words command{"run", "deep.cnc", "--stats", "stats.json"};
  command.insert(command.end(), words.begin(), words.end());
  output_of(command);
  EXPECT_EQ(read_json("stats.json").at("super_steps"),
            explained("deep.cnc", words).at("stages").at(0).at("estimated_tiles"));
}

TEST_F(Plans, TheFirstOfSeveralFailingStepsIsReported) {
  folder.write("fail.cnc", R"(cpp {
#include <thread>
}
[int x : i];
env <- [x : 0..7];
(fail : i) where 0 <= i <= 7 -> [x : i] {
  if (i == 0) std::this_thread::sleep_for(std::chrono::milliseconds(100));
  x = std::stoi("no");
})");
  expect_refusal({"run", "fail.cnc", "--threads", "2"}, 1, "(fail : 0) failed");
}

TEST_F(Plans, AFewStepsOfUnknownCostAreSharedByAllThreads) {
  // Each step waits until another thread has begun one, so the run ends only if both take part.
  folder.write("meet.cnc", R"(cpp {
#include <atomic>
#include <thread>
inline std::atomic<int> begun;
}
[int met : i];
env <- [met : 0..3];
(meet : i) where 0 <= i <= 3 -> [met : i] {
  ++begun;
  for (int wait = 0; wait < 60000 && begun < 2; ++wait) std::this_thread::sleep_for(std::chrono::milliseconds(1));
  met = begun > 1;
})");
  EXPECT_THAT(output_of({"run", "meet.cnc", "--threads", "2"}), testing::Not(HasSubstr("0")));
}

}  // namespace
}  // namespace cncc::test
