#include <nlohmann/json.hpp>

#include "cli/command_test.hpp"

namespace cncc::test {
namespace {

// The parameter is the number of ranks.
class Run : public CommandTest, public testing::WithParamInterface<int> {
 protected:
  Run() { folder.write("digits.txt", "12345678"); }

  static Words sums(const Words& more, const std::string& input = "digits.txt") {
    Words words{"run", sums_graph, "--in", "digits=" + input, "--tile", "2", "--ranks", std::to_string(GetParam())};
    driver::append(words, more);
    return words;
  }
};

INSTANTIATE_TEST_SUITE_P(Ranks, Run, testing::Values(1, 3), testing::PrintToStringParamName());

TEST_P(Run, PrintsAnOutputOnce) {
  EXPECT_EQ(output_of(sums({"scale=-1"})), "sums = [-1, -3, -6, -10, -15, -21, -28, -36]\n");
}

TEST_P(Run, SavesOutputsAndReports) {
  EXPECT_EQ(output_of(sums({"--out", "sums=" + folder / "a $b.npy", "--stats", "s.json", "--trace", "t.json"})), "");
  const std::array expected{1, 3, 6, 10, 15, 21, 28, 36};
  EXPECT_EQ(folder.read("a $b.npy").substr(128),
            std::string(reinterpret_cast<const char*>(&expected), sizeof expected));
  const auto statistics = nlohmann::json::parse(folder.read("s.json"));
  EXPECT_EQ(statistics["steps"], 8);
  EXPECT_EQ(statistics["ranks"].size(), GetParam());
  const auto events = nlohmann::json::parse(folder.read("t.json"))["traceEvents"];
  EXPECT_EQ(std::ranges::count_if(events, [](const auto& event) { return event["ph"] == "X"; }), 4);
}

TEST_P(Run, RefusesAWrongCommandLine) {
  expect_refusal(sums({"--thread", "2"}), 2, "did you mean '--threads'?");
  expect_refusal(sums({"scal=2"}), 2, "did you mean 'scale'?");
  expect_refusal(sums({"--tile", "ad=2"}), 2, "'ad'");
}

TEST_P(Run, RefusesBadFiles) {
  expect_refusal(sums({}, "absent.txt"), 1, "cannot read 'absent.txt'");
  expect_refusal(sums({}, folder.write("short.npy", "\x93NUMPY")), 1, "short.npy");
  expect_refusal(sums({"N=9"}), 1, "has shape (8,)");
}

TEST_P(Run, ChecksPathsBeforeTheWorkStarts) {
  expect_refusal(sums({"refused=0", "--out", "sums=absent/s.npy"}), 1, "cannot write 'absent/s.npy'");
  expect_refusal(sums({"refused=0", "--stats", "."}), 1, "Is a directory");
}

TEST_P(Run, RefusesSizesThatCannotFit) {
  expect_refusal(sums({"N=4000000000000000000"}, "random"), 1, "N = 4000000000000000000");
}

TEST_P(Run, AnEarlierOutputSurvivesAFailure) {
  folder.write("s.npy", "earlier");
  expect_refusal(sums({"refused=5", "--out", "sums=s.npy"}), 1, "(add : 5)");
  EXPECT_NE(cncc(sums({"interrupt=true", "--out", "sums=s.npy"})).status, 0);
  EXPECT_EQ(folder.read("s.npy"), "earlier");
  EXPECT_THAT(folder.names(), ElementsAre("digits.txt", "s.npy"));
}

TEST_P(Run, LeavingFromABodyIsAFailure) {
  for (const char* way : {"leave=1", "leave=2", "leave=3", "leave=4", "leave=5", "leave=6"}) {
    const ProcessResult result = cncc(sums({way}));
    EXPECT_EQ(result.status, 1) << way;
    EXPECT_THAT(result.errors, HasSubstr("xit() before the run was complete")) << way;
  }
}

TEST_P(Run, SaysThatItWasKilled) {
  Words words = sums({"leave=7"});
  if (GetParam() == 1) words[0] = "verify";  // `run` becomes the lone program, so the shell says it.
  expect_refusal(words, 1, "was killed by signal 9");
}

#ifdef __x86_64__  // Elsewhere a division by zero does not trap.
TEST_P(Run, ExplainsACrashInABody) {
  const ProcessResult result = cncc(sums({"divisor=0"}));
  EXPECT_EQ(result.status, 1);
  EXPECT_THAT(result.errors, HasSubstr("division by zero"));
}
#endif

TEST_P(Run, RandomInputsDoNotDependOnTheRanks) {
  const Words heat{"run", heat_graph, "N=20", "T=3", "--in", "initial=random:7"};
  Words spread = heat;
  driver::append(spread, {"--ranks", std::to_string(GetParam()), "--tile", "4"});
  EXPECT_EQ(output_of(spread), output_of(heat));
}

}  // namespace
}  // namespace cncc::test
