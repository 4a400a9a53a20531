// What a user sees of `stop`, -D, `require` and a reduction of their own.
#include <nlohmann/json.hpp>

#include "cli/command_test.hpp"

namespace cncc::test {
namespace {

class Solvers : public CommandTest {
 protected:
  Solvers() { setenv("CXXFLAGS", "-O0", 1); }
  ~Solvers() override { unsetenv("CXXFLAGS"); }

  [[nodiscard]] nlohmann::json statistics() const { return nlohmann::json::parse(folder.read("stats.json")); }
};

TEST_F(Solvers, AStepPastTheStopLeavesNoTrace) {
  folder.write("count.cnc", R"(param T = 1000000000, END, FAULT;
[long x : t];
env <- [last @ x : T], [some @ x : 0..T by 500];
(add : t) where 0 <= t <= T <- [old @ x : t-1] else -1 -> [x : t]
  { if (t == FAULT) throw std::runtime_error("too far"); x = old + 1; }
stop T <- [x : T] { return x >= END; })");
  for (const char* ranks : {"1", "2"}) {
    const ProcessResult result =
        cncc({"run", "count.cnc", "END=1234", "FAULT=1235", "--stats", "stats.json", "--ranks", ranks});
    EXPECT_EQ(result.output, "last = 1234\nsome = [0, 500, 1000]\n");
    EXPECT_EQ(result.errors, "");
    EXPECT_EQ(statistics().at("sizes").at("T"), 1234);
    EXPECT_EQ(statistics().at("steps"), 1235);
    EXPECT_EQ(statistics().at("stopped"), true);
  }
  expect_refusal({"run", "count.cnc", "END=1234", "FAULT=1234"}, 1, "(add : 1234) failed: too far");

  const ProcessResult cut_short = cncc({"run", "count.cnc", "T=7", "END=9", "FAULT=8", "--stats", "stats.json"});
  EXPECT_EQ(cut_short.output, "last = 7\nsome = [0]\n");
  EXPECT_THAT(cut_short.errors, HasSubstr("warning: the run reached its limit T = 7"));
  EXPECT_EQ(statistics().at("stopped"), false);
  EXPECT_EQ(cncc({"run", "count.cnc", "T=7", "END=7", "FAULT=8"}).errors, "");
  EXPECT_THAT(output_of({"explain", "count.cnc", "END=9", "FAULT=8"}), HasSubstr("until its `stop` test holds"));
}

TEST_F(Solvers, SumsHaveTheBitsOfTheGraphWithoutTheStop) {
  const std::string graph = R"(param N, T;
[float u : t, i];
[float energy : t] reduce +;
[float total] reduce +;
env -> [start @ u : 0, 0..<N];
env <- [energy : 1..T] else 0, [total] else 0;
(relax : t, i) where 1 <= t <= T, 0 <= i < N <- [near @ u : t-1, i-1..i+1] else 0 -> [u : t, i], [energy : t], [total]
  { total = u = (near(i-1) + near(i) + near(i+1)) / 3; energy = u * u; }
)";
  folder.write("given.cnc", graph);
  folder.write("stopping.cnc", graph + "stop T where T % 3 == 0 <- [energy : T] else 0 { return T > 40; }");
  for (const Words& options :
       {Words{"--plan=plain"}, {"--tile=7"}, {"--tile=5", "--ranks=2"}, {"--plan=plain", "--ranks=2"}}) {
    const auto saved = [&](const std::string& file, const std::string& limit) {
      Words command{
          "run", file, "N=301", limit, "--in=start=random", "--out=energy=energy.npy", "--out=total=total.npy"};
      driver::append(command, options);
      output_of(command);
      return folder.read("energy.npy") + folder.read("total.npy");
    };
    EXPECT_TRUE(saved("stopping.cnc", "T=1000000000") == saved("given.cnc", "T=42")) << options[0];
  }
}

TEST_F(Solvers, MemoryFollowsTheRoundsThatAreAlive) {
  folder.write("long.cnc", R"(param N, T = 1000000000;
[double u : t, i];
env -> [start @ u : 0, 0..<N];
env <- [end @ u : T, 0..<N];
(relax : t, i) where 1 <= t <= T, 0 <= i < N <- [near @ u : t-1, i..i+1] else 0 -> [u : t, i] { u = near(i+1); }
stop T where T % 10 == 0 <- [u : T, 0] else 0 { return u == 0; })");
  output_of({"run", "long.cnc", "N=2000", "--in=start=random", "--out=end=none", "--stats=stats.json"});
  EXPECT_EQ(statistics().at("sizes").at("T"), 2000);
  EXPECT_LT(statistics().at("ranks").at(0).at("peak_bytes"), 20 * 2000 * sizeof(double));
}

TEST_F(Solvers, DefinitionsSetConstantsAndTypes) {
  folder.write("third.cnc", R"(const K = 1;
type Real = double;
param N = 0;
let Real part = { Real(K) / 3 };
require { N < 5 } "N is large & 100% {wrong}\";
let LESS = { 3 - N };
[Real x : i];
env <- [x : 0..<LESS];
(fill : i) where 0 <= i < LESS -> [x : i] { x = part; })");
  EXPECT_EQ(output_of({"run", "third.cnc", "N=2", "-D", "K=-6"}), "x = [-2]\n");
  EXPECT_EQ(output_of({"run", "third.cnc", "N=1", "-DK=7", "-D", "Real=int"}), "x = [2, 2]\n");
  expect_refusal({"run", "third.cnc", "N=4", "-D", "K=-6"}, 1, "the size LESS must be a whole number, 0 or more");
  expect_refusal({"run", "third.cnc", "N=5", "-D", "K=-6"}, 1, "N is large & 100% {wrong}\\");
  EXPECT_THAT(cncc({"check", "third.cnc", "-D", "K=1.5"}).errors, HasSubstr("takes a 64-bit integer"));
  EXPECT_THAT(cncc({"check", "third.cnc", "-D", "Real=int; int"}).errors, HasSubstr("takes a C++ type"));
  EXPECT_THAT(cncc({"check", "third.cnc", "-D", "N=1"}).errors, HasSubstr("without -D"));
}

TEST_F(Solvers, VerifyTestsWhatAReductionPromises) {
  folder.write("own.cnc", R"(const KIND = 0;
cpp {
struct Mean { double sum; int count; };
template <int Kind> Mean combine(Mean a, Mean b) {
  if (Kind == 1 && a.count > 0) return a;
  if (Kind == 2 && a.count > 0) return {(a.sum + b.sum) / 2, a.count + b.count};
  return {a.sum + b.sum, a.count + b.count + (Kind == 3)};
}
}
[Mean all] reduce combine<KIND> from {};
[double mean];
env <- [mean];
(add : i) where 0 <= i < 100 -> [all] { all = {0.1 * i, 1}; }
(divide) <- [all] -> [mean] { mean = all.sum / all.count; })");
  EXPECT_THAT(output_of({"verify", "own.cnc"}), HasSubstr("3 tiled runs agree"));
  expect_refusal({"verify", "own.cnc", "-DKIND=1"}, 1,
                 "(add : 1) failed: the function that reduces [all] is not commutative");
  expect_refusal({"verify", "own.cnc", "-DKIND=2"}, 1,
                 "(add : 2) failed: the function that reduces [all] is not associative");
  expect_refusal({"verify", "own.cnc", "-DKIND=3"}, 1, "the value after `from`");
}

TEST_F(Solvers, TheNewWordsAreStillNames) {
  folder.write("words.cnc", R"(param stop, let = 2;
[int type : wrap];
env <- [clamp @ type : 0..<let];
(mirror : by) where 0 <= by < let -> [type : by] { type = stop + by; })");
  EXPECT_EQ(output_of({"run", "words.cnc", "stop=4"}), "clamp = [4, 5]\n");
}

TEST_F(Solvers, APortIsNotCopiedWhereNoOneCouldNotice) {
  const std::string graphs = CNCC_SOURCE_DIR "/tests/";
  const std::string loop = output_of({"check", graphs + "benchmarks/solvers/used.cnc", "--dump-after=schedule"});
  EXPECT_THAT(loop, HasSubstr("(apply.curve)"));
  EXPECT_THAT(loop, testing::Not(testing::ContainsRegex("\\(apply\\.(u|curvature)\\)")));
  const std::string torus = output_of({"check", graphs + "benchmarks/solvers/torus.cnc", "--dump-after=schedule"});
  EXPECT_THAT(torus, HasSubstr("(u.below)"));
}

}  // namespace
}  // namespace cncc::test
