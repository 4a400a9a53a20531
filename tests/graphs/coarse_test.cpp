// Coarse steps whose bodies are exact, and the faults that the compiler must find in others.
#include <gtest/gtest.h>

#include "driver/process.hpp"
#include "graphs/built_graph.hpp"

namespace cnc::graphs {
namespace {

using Words32 = Array<std::uint32_t>;

std::uint32_t cell_or(const Words32& table, Index i, Index j, std::uint32_t outside) {
  return 0 <= i && i < table.shape[0] && j < table.shape[1] ? table(i, j) : outside;
}

Trial mixing(Index rows, Index columns, Index steps) {
  const auto initial = noise<std::uint32_t>({rows, columns}, 1, 1000);
  Words32 u = initial;
  Words32 total({steps});
  for (Index t = 0; t < steps; ++t) {
    const Words32 old = u;
    for (Index i = 0; i < rows; ++i) {
      for (Index j = 0; j < columns; ++j) {
        u(i, j) = 5 * cell_or(old, i - 1, j, 7) + 3 * cell_or(old, i, j + 1, 7) + cell_or(old, i + 1, j, 7);
        total(t) += u(i, j);
      }
    }
  }
  return {{argument("T", steps)}, {{"initial", initial}, {"gain", scalar(5U)}}, {{"result", u}, {"total", total}}};
}

TEST(Coarse, TakesSomeTilesOfASequentialStencil) {
  BuiltGraph graph("tests/graphs/cnc/coarse_mix.cnc");
  Trial trial = mixing(19, 21, 4);
  graph.expect(trial);
  graph.expect(mixing(2, 1, 1));
  graph.expect(mixing(5, 0, 2));

  EXPECT_EQ(graph.statistic("steps", trial), 4 * 19 * 21);
  EXPECT_EQ(graph.statistic("super_steps", trial), 4 * 3 * 3);
  EXPECT_EQ(graph.statistic("coarse_steps", trial), 4 * 2 * 3);

  trial = mixing(11, 5, 1);
  trial.arguments.emplace_back("refuse=true");
  EXPECT_THAT(graph.failure(trial), testing::ContainsRegex("coarse \\(mix : 1..<2, 8..<11, 0..<5\\).*refused"));
}

Words32 suffix_sums(Words32 sum, std::uint32_t weight) {
  for (Index i = sum.shape[0] - 1; i >= 0; --i) {
    for (Index j = sum.shape[1] - 1; j >= 0; --j) {
      sum(i, j) += weight * cell_or(sum, i + 1, j, 1) + cell_or(sum, i, j + 1, 2);
    }
  }
  return sum;
}

TEST(Coarse, DescendsInAUsedGraph) {
  BuiltGraph graph("tests/graphs/cnc/coarse_user.cnc");
  for (const Index width : {22, 1}) {
    const auto first = noise<std::uint32_t>({17, width}, 1, 1000);
    const Words32 middle = suffix_sums(first, 3);
    const Words32 last = suffix_sums(middle, 5);
    Words32 peak({17});
    for (Index cell = 0; cell < 17 * width; ++cell) peak(cell / width) = std::max(peak(cell / width), last.cells[cell]);
    const Trial trial{{}, {{"first", first}}, {{"middle", middle}, {"last", last}, {"peak", peak}}};
    graph.expect(trial);
    EXPECT_EQ(graph.statistic("coarse_steps", trial, {"--volume", "1"}), 2 * 17 * width);
  }
}

// What `cncc check` says of a graph that must be refused.
std::string refusal(const std::string& text) {
  const cncc::test::TestFolder folder;
  const auto result = cncc::driver::run_process({CNCC_PATH, "check", folder.write("graph.cnc", text)},
                                                cncc::driver::Capture::output_and_errors);
  EXPECT_EQ(result.status, 1) << text;
  return result.errors;
}

void expect_mismatch(const std::string& text, const std::string& message) {
  EXPECT_THAT(refusal(text), testing::HasSubstr("error: " + message + " [coarse-mismatch]"));
}

const std::string running_sum = R"(
  param N; [int x : i]; [int s : i]; env -> [x : 0..<N]; env <- [s : 0..<N];
  (add : i) where 0 <= i < N <- [x : i], [before @ s : i-1] else 0 -> [s : i] { s = before + x; })";

TEST(Coarse, BlocksMustCoverWhatATileTakesAndGives) {
  expect_mismatch(running_sum + "coarse (add : a..<b) <- [x : a..<b] -> [s : a..<b] {}",
                  "the tile (add : 1..<2) needs [s : 0], which this coarse step does not read when N = 2");
  expect_mismatch(running_sum + "coarse (add : a..<b) <- [x : a..<b], [before @ s : a-1] else 0 -> [s : b-1] {}",
                  "the tile (add : 0..<2) hands on [s : 0], which this coarse step does not write when N = 2");
}

TEST(Coarse, ABlockStartsFromOneOfItsShape) {
  expect_mismatch(running_sum + "coarse (add : a..<b) <- [before @ s : a-1] else 0 -> [s : a..<b] from [x : a..b] {}",
                  "'s' and the block that it starts from differ in shape for the tile (add : 0..<1) when N = 1");
  EXPECT_THAT(refusal(running_sum + "coarse (add : a..<b) -> [s : a..<b] from [x : a] {}"),
              testing::HasSubstr("this has 0 ranges, but the block that starts from it has 1 [arity]"));
}

TEST(Coarse, TheSpansAreTheStepsOwnAxes) {
  EXPECT_THAT(refusal(running_sum + "coarse (add : a..<b, c..<d) -> [s : a..<b] {}"),
              testing::HasSubstr("this has 2 spans, but (add) has 1 tag variable [arity]"));
  EXPECT_THAT(refusal(running_sum + "tile (add) along 2*i; coarse (add : a..<b) -> [s : a..<b] {}"),
              testing::HasSubstr("(add) has a coarse step, so its tile axes are i [bad-directive]"));
}

TEST(Coarse, AForgottenWriteIsPointedOut) {
  EXPECT_THAT(refusal(running_sum + "coarse (add : a..<b) -> [s : a..<b] {}"),
              testing::HasSubstr("warning: the body of this coarse step never mentions 's' [unassigned-write]"));
}

TEST(Coarse, TheGraphsDumpShowsIt) {
  const auto dump = cncc::driver::run_process(
      {CNCC_PATH, "check", CNCC_SOURCE_DIR "/stdlib/linalg/gemm_blas.cnc", "--dump-after", "graph"},
      cncc::driver::Capture::output);
  EXPECT_THAT(dump.output, testing::HasSubstr(R"(coarse (multiply : i0..<i1, j0..<j1, k0..<k1)
  <- [left @ a : i0..i1-1, k0..k1-1],
     [right @ b : k0..k1-1, j0..j1-1]
  -> [sums @ c : i0..i1-1, j0..j1-1, k1] from [c : i0..i1-1, j0..j1-1, k0] else 0)"));
}

TEST(Coarse, TheNamedStepOrdersItsStage) {
  expect_mismatch(R"(
    param N; [int x : i]; [int s : i, j]; env <- [x : 0..<N];
    (inner : i, j) where 0 <= j < i < N <- [x : j], [before @ s : i, j-1] else 0 -> [s : i, j] { s = before + x; }
    (outer : i) where 0 <= i < N <- [s : i, i-1] else 1 -> [x : i] { x = s; }
    coarse (outer : a..<b) -> [x : a..<b] {})",
                  "the tag variables of (outer) do not order all the steps of its tiles");
}

TEST(Coarse, ATileCannotFinishAReduction) {
  expect_mismatch(R"(
    param N; [int s : i] reduce +; env <- [s : 1..<N];
    (add : i, j) where 0 <= j < i < N <- [before @ s : j] else 1 -> [s : i] { s = before; }
    coarse (add : a..<b, c..<d) <- [before @ s : c..<d] else 1 -> [s : a..<b] {})",
                  "the tiles of (add) both write and read a reduction");
}

}  // namespace
}  // namespace cnc::graphs
