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
  folder.write("g.cnc", scalar_graph("cpp {\n#warning compiled\n}", "5"));
  const Words twice{"sh", "-c", R"("$0" run g.cnc & "$0" run g.cnc; wait)", CNCC_PATH};
  const ProcessResult first = run(twice);
  EXPECT_EQ(first.output, "x = 5\nx = 5\n");
  EXPECT_THAT(first.errors, HasSubstr("compiled"));
  const ProcessResult again = run(twice);
  EXPECT_EQ(again.output, first.output);
  EXPECT_EQ(again.errors, "");
}

TEST_F(Build, DumpsEachPass) {
  std::set<std::string> dumps;
  for (const char* pass : {"ast", "graph", "schedule", "tiles", "cpp"}) {
    EXPECT_THAT(*dumps.insert(output_of({"check", heat_graph, "--dump-after", pass})).first, HasSubstr("relax"))
        << pass;
  }
  EXPECT_EQ(dumps.size(), 5);
  expect_refusal({"check", heat_graph, "--dump-after", "tile"}, 2, "did you mean 'tiles'?");
}

TEST_F(Build, CompileRefusesANameThatCppCannotUse) {
  expect_refusal({"compile", folder.write("float.cnc", scalar_graph("", "1")), "-o", "out"}, 2, "--name");
  output_of({"compile", folder.write("2-d.cnc", scalar_graph("", "1")), "-o", "out"});
  EXPECT_THAT(folder.read("out/_2_d.hpp"), HasSubstr("namespace _2_d"));
}

}  // namespace
}  // namespace cncc::test
