// --debug under gdb, and `cncc check --bodies`.
#include "cli/command_test.hpp"

namespace cncc::test {
namespace {

using Debugging = CommandTest;
using testing::ContainsRegex;

TEST_F(Debugging, GdbStopsOnALineOfTheGraphAndPrintsItsNames) {
  if (run({"sh", "-c", "command -v gdb"}).status != 0) GTEST_SKIP() << "this needs gdb";
  folder.write("grid.cnc", R"(param N = 9;
param double gain = 0.5;
const R = 1;
[int x : i, j];
[double y : i];
env <- [y : 0..<2*N];
(fill : i, j) where 0 <= i < N, 0 <= j < N -> [x : i, j] { x = 10 * i + j; }
(mix : i) where 0 <= i < N <- [corner @ x : i, 0], [near @ x : i-R..i+R, 0..1] else -1, [row @ x : i, 0..<N]
  -> [y : 2*i..2*i+1] {
  const double sum = corner + near(i + 1, 1) + row(i);
  y(2 * i) = gain * sum;
})");
  for (const Words& options : {Words{"--debug"}, {"--debug", "--trap-nan"}}) {
    Words build{"build", "grid.cnc", "-o", "grid"};
    driver::append(build, options);
    output_of(build);
    Words gdb{"gdb", "-nx", "-batch"};
    for (const char* command :
         {"break grid.cnc:11 if i == 4", "run", "print i", "print N", "print R", "print gain", "print corner",
          "print sum", "print near.cells", "print row.ranges", "print row.at(7)", "next", "print y.at(8)"}) {
      driver::append(gdb, {"-ex", command});
    }
    driver::append(gdb, {"--args", "./grid", "--threads=2"});
    const ProcessResult result = run(gdb);
    EXPECT_THAT(result.output, HasSubstr("$1 = 4\n$2 = 9\n$3 = 1\n$4 = 0.5\n$5 = 40\n$6 = 135\n"
                                         "$7 = {30, 31, 40, 41, 50, 51}\n$8 = {{first = 0, last = 8}}\n$9 = 47\n12\t}"))
        << result.errors;
    EXPECT_THAT(result.output, ContainsRegex("\\$10 = [^\n]*67.5\n"));
  }
  EXPECT_EQ(run({"./grid"}).output, output_of({"run", "grid.cnc"}));
}

TEST_F(Debugging, CheckFindsErrorsInAllOfTheGraphsCpp) {
  folder.write("inner.cnc", R"(param T = 9; [double x : t]; env <- [last @ x : T];
(grow : t) where 0 <= t <= T <- [old @ x : t-1..t-1] else 1 -> [x : t] { x = old(t - 1).in_nested; }
stop T <- [x : T] { return x > in_stop; })");
  folder.write("outer.cnc", R"(param N;
cpp { int helper() { return in_block; } }
let double scale = { in_let };
[double x : i]; [double y : i]; [double inner];
env -> [x : 0..<N]; env <- [y : 0..<N], [inner];
use sub = "inner.cnc" (last = [inner]);
(blur : i) where 0 <= i < N <- [x : i-1..i] else { in_else } -> [y : i]
  { y = x(i).in_view; }
coarse (blur : first..<end) <- [x : first-1..<end] else 0 -> [y : first..<end] { in_coarse(); })");
  EXPECT_EQ(output_of({"check", "outer.cnc"}), "");
  const ProcessResult result = cncc({"check", "outer.cnc", "--bodies"});
  EXPECT_EQ(result.status, 1);
  for (const auto& [place, name] : {std::pair{"inner.cnc:2", "in_nested"},
                                    {"inner.cnc:3", "in_stop"},
                                    {"outer.cnc:2", "in_block"},
                                    {"outer.cnc:3", "in_let"},
                                    {"outer.cnc:7", "in_else"},
                                    {"outer.cnc:8", "in_view"},
                                    {"outer.cnc:9", "in_coarse"}}) {
    EXPECT_THAT(result.errors, ContainsRegex(std::string(place) + ":[0-9]+: error: [^\n]*" + name));
  }
}

TEST_F(Debugging, CheckPassesSoundBodiesAndShowsTheirWarnings) {
  const ProcessResult sound = cncc({"check", "--bodies", CNCC_SOURCE_DIR "/tests/cli/graphs/nan_uses.cnc"});
  EXPECT_EQ(sound.status, 0);
  EXPECT_EQ(sound.output + sound.errors, "");

  const std::string start = "[int x : i]; env -> [x : 0..3]; [int y]; env <- [y];\n(pick) <- [x : 0..3] -> [y] ";
  folder.write("g.cnc", start + "{ if (y = x(0)) y = 1; }");
  const ProcessResult warned = cncc({"check", "g.cnc", "--bodies"});
  EXPECT_EQ(warned.status, 0);
  EXPECT_THAT(warned.errors, ContainsRegex("g.cnc:2:[0-9]+: warning: "));

  folder.write("g.cnc", start + "{ y = x(0, 1); }");
  EXPECT_THAT(cncc({"check", "g.cnc", "--bodies"}).errors,
              ContainsRegex("^g.cnc:2:[0-9]+: error: wrong number of ind"));
}

}  // namespace
}  // namespace cncc::test
