// What a body may give a view as an index, in fine steps, in coarse steps and in the reference of `cncc verify`.
#include "cli/command_test.hpp"
#include "driver/tiled.hpp"
#include "emit/untiled.hpp"

namespace cncc::test {
namespace {

using ViewIndices = CommandTest;

const std::string indices_graph = CNCC_SOURCE_DIR "/tests/cli/graphs/indices.cnc";

TEST_F(ViewIndices, AWholeValueOfAFloatingTypeWorks) {
  EXPECT_EQ(output_of({"run", indices_graph, "read=-1", "written=1"}), "y =\n[[0, 7],\n [0, 0],\n [0, 1]]\n");
  EXPECT_EQ(output_of({"run", indices_graph, "coarsely=1", "block=1"}), "y =\n[[0, 9],\n [0, 9],\n [0, 9]]\n");
}

TEST_F(ViewIndices, AnyOtherValueIsNamedWithItsStep) {
  for (const auto& [setting, message] :
       {std::pair{"read=-0.5", "(pick : 0) failed: index -0.5 of x is not a whole number"},
        {"read=nan", "(pick : 0) failed: index NaN of x is not a whole number"},
        {"read=-inf", "index -inf of x is not a whole number"},
        {"read=1e300", "index 1e+300 of x does not fit in 64 bits"},
        {"read=9223372036854775808", "of x does not fit in 64 bits"},
        {"read=5", "(pick : 0) failed: index 5 of x is outside its range -1..0"},
        {"written=0.1", "(pick : 0) failed: index 0.1 in position 2 of y is not a whole number"}}) {
    expect_refusal({"run", indices_graph, setting, "--threads", "1"}, 1, message);
  }
  expect_refusal({"run", indices_graph, "coarsely=1", "block=0.25"}, 1,
                 "index 0.25 in position 2 of y is not a whole number");
}

TEST_F(ViewIndices, TheWrongNumberGetsOneShortErrorOnItsLine) {
  folder.write("g.cnc", R"(param N; [int x : i]; [int y : i]; env -> [x : 0..<N]; env <- [y : 0..<N];
(add : i) where 0 <= i < N <- [x : i-1..i] else 0 -> [y : i]
  { y = x(i) + 2 * x(0, i); }
coarse (add : first..<end) <- [x : first-1..<end] else 0 -> [y : first..<end]
  { y() = x(first); })");
  const ProcessResult result = cncc({"build", "g.cnc", "-o", "g"});
  EXPECT_EQ(result.status, 1);
  const std::string error = ":[0-9]+: error: wrong number of indices: a view takes one for each of its ranges\n";
  EXPECT_THAT(result.errors, testing::MatchesRegex("(g.cnc:[35]" + error + "){2}cncc: error: [^\n]*\n"));
  EXPECT_THAT(result.errors, testing::AllOf(HasSubstr("g.cnc:3:"), HasSubstr("g.cnc:5:")));
}

// `cncc verify` stops at the tiled run's error, so this runs the reference alone.
TEST_F(ViewIndices, TheUntiledRunRefusesThemToo) {
  const auto untiled = [](driver::CheckedGraph& checked) {
    return emit::untiled_program(checked.lowered(poly::Lowered::Purpose::reference));
  };
  const std::string program = driver::build_program({{indices_graph, {}}}, {"untiled", untiled}).path;
  EXPECT_THAT(run({program, "read=-1", "written=1"}).output, HasSubstr("y =\n[[0, 7],\n [0, 0],\n [0, 1]]\n"));
  EXPECT_THAT(run({program, "read=-0.5"}).errors, HasSubstr("index -0.5 of x is not a whole number"));
  EXPECT_THAT(run({program, "written=0.1"}).errors, HasSubstr("index 0.1 in position 2 of y is not a whole number"));
}

}  // namespace
}  // namespace cncc::test
