#include "cli/command_test.hpp"

namespace cncc::test {
namespace {

using Build = CommandTest;

std::string scalar_graph(const std::string& preamble, const std::string& value) {
  return preamble + "\n[int x];\nenv <- [x];\n(make) -> [x] { x = " + value + "; }\n";
}

TEST_F(Build, AProgramStandsAlone) {
  output_of({"build", sums_graph, "-o", folder / "my $program"});
  EXPECT_EQ(run({folder / "my $program", "--in", "digits=" + folder.write("d", "45")}).output, "sums = [4, 9]\n");
  EXPECT_THAT(run({folder / "my $program", "--help"}).output, HasSubstr("digits  uint8_t[N]"));
}

TEST_F(Build, RefusesAnOutputThatItCannotOrMustNotWrite) {
  const std::string text = scalar_graph("", "1");
  folder.write("g.cnc", text);
  expect_refusal({"build", "g.cnc"}, 2, "-o PROGRAM");
  expect_refusal({"build", "g.cnc", "-o", "absent/g"}, 1, "cannot write 'absent/g'");
  expect_refusal({"build", "g.cnc", "-o", "./g.cnc"}, 2, "would overwrite");
  EXPECT_EQ(folder.read("g.cnc"), text);
}

TEST_F(Build, ACppErrorPointsIntoTheGraph) {
  const ProcessResult result = cncc({"build", folder.write("g.cnc", scalar_graph("", "undeclared")), "-o", "g"});
  EXPECT_EQ(result.status, 1);
  EXPECT_THAT(result.errors, HasSubstr(folder / "g.cnc:4:"));
  EXPECT_THAT(folder.names(), ElementsAre("g.cnc"));
}

TEST_F(Build, TheCacheFollowsEveryFileThatAGraphReads) {
  folder.write("g.cnc", "[int y];\nenv <- [y];\nuse inner = \"inner.cnc\" (x = [y]);\n");
  folder.write("far/inner.cnc", scalar_graph("cpp {\n#include \"value.hpp\"\n}", "VALUE"));
  folder.write("far/value.hpp", "#define VALUE 1");
  const Words command{"run", "g.cnc", "-I", "far"};
  EXPECT_EQ(output_of(command), "y = 1\n");
  folder.write("far/value.hpp", "#define VALUE 2");
  EXPECT_EQ(output_of(command), "y = 2\n");
  folder.write("inner.cnc", scalar_graph("", "3"));
  EXPECT_EQ(output_of(command), "y = 3\n");
  folder.write("inner.cnc", scalar_graph("", "4"));
  EXPECT_EQ(output_of(command), "y = 4\n");
}

TEST_F(Build, RunsShareACacheAndThenNeedNoCompiler) {
  folder.write("g.cnc", scalar_graph("", "5"));
  const std::string compiler = folder.write("c++", "#!/bin/sh\necho >>compiled\nexec c++ \"$@\"\n");
  std::filesystem::permissions(compiler, std::filesystem::perms::owner_all);
  const Words twice{"env", "CXX=./c++", "sh", "-c", R"("$0" run g.cnc & "$0" run g.cnc; wait)", CNCC_PATH};
  const ProcessResult first = run(twice);
  EXPECT_EQ(first.output, "x = 5\nx = 5\n");
  EXPECT_TRUE(std::filesystem::remove("compiled"));
  const ProcessResult again = run(twice);
  EXPECT_EQ(again.output, first.output);
  EXPECT_FALSE(std::filesystem::exists("compiled"));
}

TEST_F(Build, WarningsAboutABodyAreShownAlsoFromTheCache) {
  folder.write("g.cnc", scalar_graph("", "1; int unused; x == 2"));
  const ProcessResult first = cncc({"run", "g.cnc"});
  EXPECT_EQ(first.output, "x = 1\n");
  EXPECT_THAT(first.errors, testing::MatchesRegex("g.cnc:4:[0-9]+: warning: [^\n]*no effect[^\n]*\n( [^\n]*\n)*"));
  EXPECT_EQ(cncc({"run", "g.cnc"}).errors, first.errors);
}

TEST_F(Build, MathsNamesNeedNoStd) {
  EXPECT_EQ(output_of({"run", CNCC_SOURCE_DIR "/tests/cli/graphs/maths.cnc"}),
            "wide = 1649267441665\nhalf = 0.5\nown = 21\n");
}

TEST_F(Build, AbsOfAnUnsignedValueIsThatValueWithAWarning) {
  const ProcessResult result = cncc({"run", folder.write("g.cnc", scalar_graph("", "abs(1U - 3U) / 4"))});
  EXPECT_EQ(result.output, "x = 1073741823\n");
  EXPECT_THAT(result.errors, testing::ContainsRegex("g.cnc:4:[0-9]+: warning: [^\n]*an unsigned value is its own abs"));
}

TEST_F(Build, NoOptionOverwritesAFileThatItReads) {
  const std::string outer = "[int y];\nenv <- [y];\nuse inner = \"inner\" (x = [y]);\n";
  const std::string inner = scalar_graph("cpp {\n#include \"value.hpp\"\n}", "VALUE");
  const std::string header = "#define VALUE 1";
  folder.write("g.cnc", outer);
  folder.write("inner", inner);
  folder.write("value.hpp", header);
  expect_refusal({"compile", "g.cnc", "-o", "out", "--depfile", "g.cnc"}, 2, "would overwrite the graph");
  expect_refusal({"compile", "g.cnc", "-o", "out", "--depfile", "inner"}, 2, "would overwrite a graph");
  expect_refusal({"compile", "g.cnc", "-o", ".", "--name", "value"}, 2, "was not written by cncc compile");
  for (const char* command : {"run", "verify", "tune"}) {
    expect_refusal({command, "g.cnc", "--out", "y=g.cnc"}, 2, "would overwrite the graph");
    expect_refusal({command, "g.cnc", "--stats", "inner"}, 2, "would overwrite");
    expect_refusal({command, "g.cnc", "--trace", "value.hpp"}, 2, "would overwrite");
  }
  expect_refusal({"build", "g.cnc", "-o", "value.hpp"}, 2, "would overwrite");
  EXPECT_EQ(folder.read("g.cnc") + folder.read("inner") + folder.read("value.hpp"), outer + inner + header);
  for (int repeat = 0; repeat < 2; ++repeat) output_of({"compile", "g.cnc", "-o", "out"});
}

TEST_F(Build, AProgramOverwritesNoGraphAndAnInputOnlyWithAnOutput) {
  output_of({"build", sums_graph, "-o", "sums"});
  folder.write("digits", "45");
  folder.write("g.cnc", "a graph");
  for (const char* slip : {"--stats=digits", "--trace=./digits", "--out=sums=g.cnc", "--out=sums=sums"}) {
    const ProcessResult result = run({"./sums", "--in", "digits=digits", slip});
    EXPECT_EQ(result.status, 2) << slip;
    EXPECT_THAT(result.errors, HasSubstr("would overwrite"));
  }
  EXPECT_EQ(folder.read("digits") + folder.read("g.cnc"), "45a graph");
  output_of({"run", sums_graph, "--in", "digits=digits", "--out", "sums=digits"});
  EXPECT_THAT(folder.read("digits"), HasSubstr("NUMPY"));
}

// The pipe closes only when all that hold it have ended, the compiler's child too.
TEST_F(Build, ASignalEndsAllOfTheCompiler) {
  folder.write("g.cnc", scalar_graph("", "1"));
  const std::string compiler = folder.write("c++", R"(#!/bin/sh
case "$*" in *-fsyntax-only*) exit;; esac
(kill -TERM $PPID; sleep 20; echo survived >&3) &
wait
)");
  std::filesystem::permissions(compiler, std::filesystem::perms::owner_all);
  const ProcessResult result =
      run({"sh", "-c", R"({ CXX=./c++ "$0" build g.cnc -o g 3>&1; echo $?; } | cat)", CNCC_PATH});
  EXPECT_EQ(result.output, "143\n");
}

TEST_F(Build, DumpsEachPass) {
  std::set<std::string> dumps;
  for (const char* pass : {"ast", "graph", "schedule", "tiles", "lower", "peel", "vectorise", "cpp"}) {
    EXPECT_THAT(*dumps.insert(output_of({"check", heat_graph, "--dump-after", pass})).first, HasSubstr("relax"))
        << pass;
  }
  EXPECT_EQ(dumps.size(), 8);
  expect_refusal({"check", heat_graph, "--dump-after", "tile"}, 2, "did you mean 'tiles'?");
}

TEST_F(Build, TilesThatOverwriteWhatPlainLoopsWouldHoldTwiceAreKept) {
  EXPECT_THAT(output_of({"check", CNCC_SOURCE_DIR "/examples/floyd.cnc", "--dump-after", "tiles"}),
              testing::StartsWith("the tiled plan"));
}

TEST_F(Build, CompileRefusesANameThatCppCannotUse) {
  expect_refusal({"compile", folder.write("float.cnc", scalar_graph("", "1")), "-o", "out"}, 2, "--name");
  output_of({"compile", folder.write("2-d.cnc", scalar_graph("", "1")), "-o", "out"});
  EXPECT_THAT(folder.read("out/_2_d.hpp"), HasSubstr("namespace _2_d"));
}

}  // namespace
}  // namespace cncc::test
