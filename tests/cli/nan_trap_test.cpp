// Which step --trap-nan blames, and what it says about it.
#include <nlohmann/json.hpp>

#include "cli/command_test.hpp"

namespace cncc::test {
namespace {

using testing::StartsWith;

class NanTrap : public CommandTest {
 protected:
  static Words command(const std::string& graph, const Words& options) {
    Words words{"run", "--trap-nan", "-I", CNCC_SOURCE_DIR "/tests/cli/graphs", graph};
    driver::append(words, options);
    return words;
  }

  // The error, without the program's name.
  static std::string trapped(const std::string& graph, const Words& options) {
    const ProcessResult result = cncc(command(graph, options));
    EXPECT_EQ(result.status, 1) << result.errors;
    EXPECT_EQ(result.output, "");
    constexpr std::string_view prefix = ": error: ";
    const std::size_t found = result.errors.find(prefix);
    return found == std::string::npos ? result.errors : result.errors.substr(found + prefix.size());
  }
};

// These share one build. The cache may tell folders apart, so they all work in that of the graph.
class NanKinds : public NanTrap {
 protected:
  NanKinds() { std::filesystem::current_path(CNCC_SOURCE_DIR "/tests/cli/graphs"); }

  [[nodiscard]] std::string input() const { return "--in=start=" + folder / "ones.txt"; }

  [[nodiscard]] std::string in_kinds(const std::string& setting, Words options = {}) const {
    driver::append(options, {setting, input()});
    return trapped("nan_kinds.cnc", options);
  }

  void write_ones(const std::string& seventh = "1") const {
    std::string text;
    for (int line = 0; line < 40; ++line) text += (line == 6 ? seventh : "1") + '\n';
    folder.write("ones.txt", text);
  }
};

TEST_F(NanKinds, ChangesNothingInASoundRun) {
  write_ones();
  // It drops an infinite write, leaves identities that are infinite, and has long doubles beyond any double.
  const Words options{input(), "--threads=2"};
  Words unchecked = command("nan_kinds.cnc", options);
  std::erase(unchecked, "--trap-nan");
  EXPECT_EQ(output_of(command("nan_kinds.cnc", options)), output_of(unchecked));
}

TEST_F(NanKinds, LooksIntoEveryKindOfWrite) {
  write_ones();
  EXPECT_EQ(in_kinds("fault=1"),
            "(shrink : 7) wrote narrow = inf\n  at nan_kinds.cnc:32\n  read x = 1\n  read left = 1\n");
  for (const auto& [setting, message] : {std::pair{"fault=2", "(spread : 3) wrote wave = 1+nanj\n"},
                                         {"fault=3", "(spread : 3) wrote row = {0, 0, 0, ..., [11] = -inf, ...}\n"},
                                         {"fault=4", "(spread : 3) wrote body = {7, 1, 2, 3, 4, inf}\n"},
                                         {"fault=5", "(spread : 3) wrote wide = inf\n"},
                                         {"fault=6", "(double_up : 5) wrote pair(11) = inf\n"},
                                         {"fault=8", "(scatter : 9) wrote bin(4) = nan\n"},
                                         {"fault=9", "the total [total] = inf\n  every step wrote a finite term"}}) {
    EXPECT_THAT(in_kinds(setting), StartsWith(message));
  }
}

TEST_F(NanKinds, ShowsTheCellsThatTheBodyRead) {
  write_ones();
  EXPECT_THAT(in_kinds("fault=6"), HasSubstr("\n  read near(5) = 2, near(6) = 2\n"));
  write_ones("50");
  EXPECT_THAT(in_kinds("fault=7"), HasSubstr("read all(0) = 1, all(1) = 2, all(2) = 2, all(7) = 51 (of 40 reads)\n"));
  EXPECT_EQ(in_kinds("fault=11", {"--threads=1"}), "(gather : 0) failed: index 40 of all is outside its range 0..39\n");
}

TEST_F(NanKinds, SaysWhereABadReadCameFrom) {
  write_ones();
  EXPECT_THAT(in_kinds("edge=inf"), HasSubstr("read left = inf, which came from its `else` value"));
  EXPECT_THAT(in_kinds("fault=10"), HasSubstr("read least = inf, which came from the identity of [least]\n"));
  write_ones("nan");
  EXPECT_THAT(in_kinds("fault=0"), testing::AllOf(StartsWith("(shrink : 6) wrote narrow = nan\n"),
                                                  HasSubstr("read x = nan, which came from the input 'start'\n")));
}

// (halve) would loop for ever on a NaN, whichever rank gets it.
TEST_F(NanKinds, NoBodyRunsOnWhatAnotherSpoiled) {
  write_ones();
  for (const char* ranks : {"--ranks=1", "--ranks=3"}) {
    EXPECT_THAT(in_kinds("fault=7", {ranks, "--tile=4", "--place=cyclic"}), StartsWith("(gather : 9) wrote dot = inf"));
  }
}

TEST_F(NanTrap, BlamesTheSameStepForAnyThreadsTilesAndRanks) {
  // Each spot overflows in a round of its own. Tiles that reach across rounds come to the later ones first.
  folder.write("spots.cnc", R"(param N = 200, T = 40;
[float u : t, i];
env <- [u : T, 0..<N] else 0;
(relax : t, i) where 1 <= t <= T, 0 <= i < N <- [old @ u : t-1, i-1..i+1] else 1 -> [u : t, i]
  { u = (old(i-1) + old(i) + old(i+1)) * (t == 30 - i / 20 * 3 && i % 20 < 2 ? 3e38f : 0.34f); })");
  const std::string first = trapped("spots.cnc", {"--threads=1"});
  EXPECT_THAT(first, StartsWith("(relax : 3, 180) wrote u = inf\n"));
  for (const Words& options : {Words{"--threads=3"},
                               {"--plan=plain", "--tile=7", "--threads=2"},
                               {"--tile=40x16", "--threads=1"},
                               {"--volume=1"},
                               {"--tile=8x16", "--ranks=3", "--threads=1"},
                               {"--fast-math", "--tile=40x16"}}) {
    const std::size_t compared = options[0] == "--fast-math" ? first.find('\n') : first.size();
    EXPECT_EQ(trapped("spots.cnc", options).substr(0, compared), first.substr(0, compared)) << options[0];
  }
  EXPECT_EQ(trapped("spots.cnc", {"T=1000000000", "--plan=plain"}), first);  // It does not run to the end.
}

TEST_F(NanTrap, AStepPastTheStopLeavesNoTrace) {
  folder.write("from.txt", "600\n");
  for (const char* ranks : {"--ranks=1", "--ranks=2"}) {
    const ProcessResult result = cncc(command("nan_countdown.cnc", {"--in=from=from.txt", "last=1", ranks}));
    EXPECT_EQ(result.output + result.errors, "share = 1\n");
    EXPECT_THAT(trapped("nan_countdown.cnc", {"--in=from=from.txt", "last=0", ranks}),
                StartsWith("(count : 600) wrote share = inf\n"));
  }
}

TEST_F(NanTrap, FollowsValuesIntoNestedGraphsAndPastCoarseSteps) {
  folder.write("from.txt", "5\n6\n7\n8\n");
  const auto in_uses = [](const char* setting) {
    return trapped("nan_uses.cnc", {"--in=from=from.txt", "--threads=1", setting});
  };
  EXPECT_EQ(output_of(command("nan_uses.cnc", {"--in=from=from.txt", "--stats=stats.json"})),
            "scaled = [5, 6, 7, 8]\n");
  EXPECT_EQ(nlohmann::json::parse(folder.read("stats.json")).at("coarse_steps"), 0);
  EXPECT_THAT(in_uses("last=0"), StartsWith("(down : 0) failed: (count : 5) wrote share = inf\n"));
  EXPECT_THAT(in_uses("factor=1e308"), StartsWith("(scale : 0) wrote scaled = inf\n"));
  folder.write("from.txt", "5\n6\ninf\n8\n");
  EXPECT_THAT(in_uses("factor=1"), testing::AllOf(StartsWith("(down : 2) failed: (count : 1) wrote left = inf\n"),
                                                  HasSubstr("which came from the input 'from'")));
}

TEST_F(NanTrap, BlamesAPortThatOverflowsAndWarnsOfHiddenFields) {
  folder.write("inner.cnc", "[float x]; env -> [given @ x]; env <- [taken @ x];");
  folder.write("outer.cnc", R"(cpp { class Sealed { double hidden = 0; }; }
[Sealed sealed];
[double big]; [double back];
env <- [back], [sealed];
(make) -> [big], [sealed] { big = 1e300; sealed = {}; }
use narrow = "inner.cnc" (given = [big], taken = [back]);)");
  const ProcessResult result = cncc(command("outer.cnc", {}));
  EXPECT_THAT(result.errors, HasSubstr("outer: error: (narrow.given) wrote target = inf"));
  EXPECT_THAT(result.errors, testing::ContainsRegex("outer.cnc:2:[^\n]*warning: [^\n]*cannot see the fields"));
}

TEST_F(NanTrap, IsABuildOptionForTheCpu) {
  output_of({"build", "--trap-nan", CNCC_SOURCE_DIR "/tests/cli/graphs/nan_countdown.cnc", "-o", "countdown"});
  const ProcessResult result = run({"./countdown", "--trap-nan"});
  EXPECT_EQ(result.status, 2);
  EXPECT_THAT(result.errors, HasSubstr("--trap-nan is a build option"));
  expect_refusal({"run", heat_graph, "--trap-nan", "--gpu"}, 2, "leave out --gpu");
  EXPECT_THAT(output_of({"check", heat_graph, "--dump-after=cpp"}), testing::Not(HasSubstr("trap")));
}

}  // namespace
}  // namespace cncc::test
