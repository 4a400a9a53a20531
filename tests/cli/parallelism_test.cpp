// What a run would do with many cores, and with several memory nodes.
#include <fmt/core.h>

#include <map>
#include <nlohmann/json.hpp>

#include "cli/command_test.hpp"

namespace cncc::test {
namespace {

const std::string benchmark_graphs = CNCC_SOURCE_DIR "/tests/benchmarks/";

class ManyCores : public CommandTest {
 protected:
  using Tile = std::vector<std::int64_t>;

  static nlohmann::json explained(const std::string& graph, Words words) {
    words.insert(words.begin(), {"explain", graph, "--json"});
    return nlohmann::json::parse(output_of(words));
  }

  // The steps of each tile of heat2d that ran.
  [[nodiscard]] std::map<Tile, double> traced(Words words) const {
    words.insert(words.begin(), {"run", heat_graph, "--in=initial=random", "--out=result=none", "--trace=trace.json"});
    output_of(words);
    std::map<Tile, double> steps;
    const nlohmann::json trace = nlohmann::json::parse(folder.read("trace.json"));
    for (const nlohmann::json& event : trace.at("traceEvents")) {
      if (event.at("ph") == "X") steps[event.at("args").at("tile")] += event.at("args").at("steps").get<double>();
    }
    return steps;
  }
};

TEST_F(ManyCores, ParallelismIsThatOfTheTraceOfADataflowGraph) {
  // The second has too many tiles to list.
  for (const auto& [words, tolerance] :
       {std::pair{Words{"N=300", "T=60", "--tile=10x32x32"}, 0.05}, {Words{"N=400", "T=120", "--tile=6"}, 0.15}}) {
    double work = 0;
    double longest = 0;
    std::map<Tile, double> ends;
    for (const auto& [tile, steps] : traced(words)) {
      double start = 0;
      for (int back = 1; back < 8; ++back) {  // A slanted tile waits for those before it along any axes.
        const auto before = ends.find({tile[0] - back % 2, tile[1] - back / 2 % 2, tile[2] - back / 4});
        if (before != ends.end()) start = std::max(start, before->second);
      }
      longest = std::max(longest, ends[tile] = start + steps);
      work += steps;
    }
    EXPECT_NEAR(explained(heat_graph, words).at("parallelism").get<double>() / (work / longest), 1, tolerance);
  }
}

TEST_F(ManyCores, ParallelismIsThatOfTheTraceOfPhases) {
  const Words words{"N=1000", "T=6", "--plan=plain", "--threads=8"};
  double work = 0;
  std::map<std::int64_t, double> longest;
  for (const auto& [tile, steps] : traced(words)) {
    longest[tile[0]] = std::max(longest[tile[0]], steps);
    work += steps;
  }
  double chain = 0;
  for (const auto& [round, steps] : longest) chain += steps;
  EXPECT_NEAR(explained(heat_graph, words).at("parallelism").get<double>() / (work / chain), 1, 0.05);
}

TEST_F(ManyCores, LargeProblemsCanFill128Threads) {
  const std::vector<std::pair<std::string, Words>> problems{
      {heat_graph, {"N=4000", "T=100"}},
      {heat_graph, {"N=40000", "T=2000"}},
      {"stencil/heat3d.cnc", {"X=512", "Y=512", "Z=512", "T=100"}},
      {benchmark_graphs + "solvers/torus.cnc", {"N=4000", "T=100"}},
      {benchmark_graphs + "everyday/cg.cnc", {"N=2000", "T=50"}},
      {benchmark_graphs + "everyday/pagerank.cnc", {"N=1000000", "E=10000000", "T=20"}},
      {benchmark_graphs + "everyday/strangers/softmax.cnc", {"R=40000", "C=2000"}}};
  for (auto [graph, words] : problems) {
    words.emplace_back("--threads=128");
    const nlohmann::json all = explained(graph, words);
    EXPECT_GE(all.at("parallelism"), 128) << graph << ' ' << words[0];
  }
}

TEST_F(ManyCores, AStencilStartsOnAllThreadsWhereAPipelineWouldFillTooSlowly) {
  EXPECT_EQ(explained(heat_graph, {"N=4000", "T=100", "--threads=2"}).at("plan"), "tiled");
  EXPECT_THAT(explained(heat_graph, {"N=4000", "T=100", "--threads=128"}).at("plan_reason"),
              HasSubstr("start on all threads at once"));
}

TEST_F(ManyCores, ExplainWarnsOfAStageThatCannotFillTheThreads) {
  const auto text = [](const std::string& tile) {
    return output_of({"explain", heat_graph, "N=4000", "T=100", "--plan=plain", "--threads=16", "--tile=" + tile});
  };
  EXPECT_THAT(text("2000"), HasSubstr("warning     its tiles can keep only about 4 of the 16 threads busy"));
  EXPECT_THAT(text("100"), testing::Not(HasSubstr("warning")));
}

TEST_F(ManyCores, ALargeSumHasThousandsOfTilesWhateverTheThreads) {
  folder.write("sum.cnc", R"(param N; [double total] reduce +; env <- [total] else 0;
(add : i, j) where 0 <= i < N, 0 <= j < N -> [total] { total = 0.1 * i; })");
  const auto stage = [](const std::string& threads) {
    return explained("sum.cnc", {"N=1000000", "--align-tiles", "--threads=" + threads}).at("stages").at(0);
  };
  EXPECT_EQ(stage("1").at("tile"), stage("128").at("tile"));
  EXPECT_GT(stage("1").at("estimated_tiles"), 2000);
}

// hwloc is told that each processor has a memory node of its own.
TEST_F(ManyCores, WorkersKeepToTheirMemoryNodes) {
#if defined(__SANITIZE_THREAD__) || defined(__SANITIZE_ADDRESS__)
  GTEST_SKIP() << "a sanitized program ignores memory nodes";
#endif
  cpu_set_t allowed{};
  sched_getaffinity(0, sizeof allowed, &allowed);
  if (!CPU_ISSET(0, &allowed) || !CPU_ISSET(1, &allowed)) GTEST_SKIP() << "this needs the first two processors";
  folder.write("where.cnc", R"(cpp {
#include <sched.h>
#include <unistd.h>
}
param N; [int most] reduce max; [int last] reduce max; env <- [most] else 0, [last] else 0;
(look : i) where 0 <= i < N -> [most], [last] {
  cpu_set_t own;
  sched_getaffinity(0, sizeof own, &own);
  usleep(1000);
  most = CPU_COUNT(&own);
  last = sched_getcpu();
})");
  output_of({"build", "where.cnc", "-o", "where"});
  for (const char* option : {"--plan=plain", "--align-tiles"}) {
    EXPECT_EQ(run({"env", "HWLOC_SYNTHETIC=pack:2 numa:1 core:1 pu:1", "HWLOC_THISSYSTEM=1", "./where", "N=800",
                   "--threads=8", "--tile=4", option})
                  .output,
              "most = 1\nlast = 1\n");
  }
}

}  // namespace
}  // namespace cncc::test
