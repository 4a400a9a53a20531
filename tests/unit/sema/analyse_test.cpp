#include "sema/analyse.hpp"

#include <gmock/gmock.h>

#include "ir/print.hpp"

namespace cncc::sema {
namespace {

using testing::HasSubstr;

ir::Graph analysed(const std::string& text) {
  Sources sources;
  Diagnostics diagnostics;
  const std::optional<ir::Graph> graph =
      analyse(sources.add("test.cnc", text), {CNCC_SOURCE_DIR "/tests/diagnostics/cases/used"}, sources, diagnostics);
  if (!graph) throw std::runtime_error(render(diagnostics, sources));
  return *graph;
}

std::string printed_domain(const std::string& conditions) {
  const ir::Graph graph = analysed("param N; [int x]; (s : i, j) where " + conditions + " -> [x] {}");
  return to_string(graph, graph.steps[0].domain, graph.steps[0].variables);
}

TEST(Analyse, OperatorsBindAsDocumented) {
  EXPECT_EQ(printed_domain("i<-1"), "i <= -2");
  EXPECT_EQ(printed_domain("0 <= i < j"), "0 <= i and i <= j-1");
  EXPECT_EQ(printed_domain("i == 0 or j == 0 && !(i != j), N > 1"),
            "(i == 0 or j == 0 and not (not (i == j))) and 2 <= N");
  EXPECT_EQ(printed_domain("-i/2 == 3*(j - N + 1) - j"), "-i/2 == 2*j-3*N+3");
  EXPECT_EQ(printed_domain("-7/2 == -7 % 4 + min(1, i, 0)"), "-4 == min(min(1, i), 0)+1");
}

TEST(Analyse, UnreservedWordsAreNames) {
  const ir::Graph graph = analysed(R"(param size, min; [int tile : from]; env <- [use @ tile : 1..size];
    (place : along) where 1 <= along <= min(size, min) -> [block @ tile : along] { block = 1; }
    tile (place) along along size size; place (place) by block;)");
  EXPECT_THAT(to_string(graph), HasSubstr("tile (place) along along size size;\nplace (place) by block;"));
}

TEST(Analyse, StatementsComeInAnyOrder) {
  const ir::Graph graph = analysed(R"((s : k) -> [x : k] { x = {}; } <row> :: (s); <row : i> where 0 <= i < B;
    const B = 2 * A; [std::array<unsigned  long, B> x : i]; const A = 3;)");
  EXPECT_EQ(graph.items[0].type.text, "std::array<unsigned long, 6>");
  EXPECT_THAT(to_string(graph), HasSubstr("(s : k) where 0 <= k and k <= 5"));
}

TEST(Analyse, CodeKeepsItsTextAndPlace) {
  const ir::Graph graph = analysed(
      "[int x : i];\n/* é */ (s : i) where i == 0 <- [a @ x : -1] else { i, 2 },"
      "[b @ x : -2] else -1e-9\n  -> [x : i] { x = '}'; }");
  const ir::Step& step = graph.steps[0];
  EXPECT_EQ(step.body.text, " x = '}'; ");
  EXPECT_EQ(std::pair(step.body.line, step.body.column), std::pair(3, 15));
  EXPECT_TRUE(step.reads[0].fallback->uses_tag && step.reads[0].fallback->is_list);
  EXPECT_EQ(step.reads[1].fallback->code.text, "-1e-9");
  EXPECT_FALSE(step.reads[1].fallback->uses_tag || step.reads[1].fallback->braced);
}

TEST(Analyse, ThePrintedGraphReadsBack) {
  const std::string printed = to_string(analysed(R"(param N = 3; param double a = 0.5; require N % 2 == 0;
    [int x : i] reduce max; env -> [x : -1]; env <- [x : 0..<(N+1)/2] else { a };
    (s : i) where 0 <= i < N or i == 2*(N/3) <- [p @ x : i-1] if i > 2 else [x : -i] else 1, [q @ x : -3..<0] else 0
      -> [x : i] if i % 3 != 1 { x = p; }
    tile (s) along i size N/2 + 1; place (s) by cyclic(2);)"));
  EXPECT_EQ(to_string(analysed(printed)), printed);
}

TEST(Use, InfersSizesAndCopiesThroughPorts) {
  const ir::Graph graph = analysed(R"(param M; param long scale; [int a : r, i]; [int b : i];
    use u = "shift.cnc" (x = [a : 7, 1..2*M], y = [b : -M..<M], OFFSET = M - 1, gain = scale);
    tile (u.move) size 4;)");
  const std::string text = to_string(graph);
  EXPECT_THAT(text, HasSubstr("require 0 <= M-1;"));
  EXPECT_THAT(text, HasSubstr("(u.move : i) where 0 <= i and i <= 2*M-1\n  <- [x @ u.x : i+M-1] else 0"));
  EXPECT_THAT(text, HasSubstr("<- [source @ a : 7, i0]\n  -> [target @ u.x : i0-1]"));
  EXPECT_THAT(text, HasSubstr("<- [source @ u.y : i0+M]\n  -> [target @ b : i0]"));
  EXPECT_THAT(text, HasSubstr("tile (u.move) size 4;"));
  const ir::Scope::Typed& gain = graph.scopes[graph.steps[0].scope].typed[0];
  EXPECT_EQ(gain.type.text, "int");
  EXPECT_EQ(gain.parameter, 0);
}

TEST(Use, TypedPortsTakeLiteralsOrTheirDefaults) {
  const ir::Graph graph = analysed(R"([int a : i]; use u = "shift.cnc" (x = [a : 0..3], OFFSET = 0, gain = -2);
    use v = "shift.cnc" (x = [a : 0..3], OFFSET = 0);)");
  EXPECT_EQ(graph.scopes[1].typed[0].literal, "-2");
  EXPECT_EQ(graph.scopes[2].typed[0].literal, "1");
  EXPECT_EQ(graph.scopes[2].typed[0].parameter, std::nullopt);
}

}  // namespace
}  // namespace cncc::sema
