// Faults that no readable file can hold: bytes that are not text, and sources past a limit.
#include <fmt/core.h>
#include <gmock/gmock.h>

#include "diagnostics/check_source.hpp"
#include "poly/watchdog.hpp"
#include "support/limits.hpp"

namespace cncc::test {
namespace {

using testing::HasSubstr;

// `pattern` for 0 to count-1, where {0} is the number and {1} the next.
std::string repeated(const std::string& pattern, std::size_t count) {
  std::string text;
  for (std::size_t i = 0; i < count; ++i) text += fmt::format(fmt::runtime(pattern), i, i + 1);
  return text;
}

std::string nested(std::size_t depth) {
  return "const K = " + std::string(depth, '(') + "1" + std::string(depth, ')') + ";";
}

TEST(Encoding, OnlyUtf8IsRead) {
  EXPECT_THAT(check_source("param N;\n// caf\xE9\n"),
              HasSubstr("test.cnc:2:7: error: this is not UTF-8 text [encoding]"));
  EXPECT_THAT(check_source(std::string("\xFF\xFEp\0a\0", 6)), HasSubstr("save the file as UTF-8"));
}

TEST(Encoding, LineEndsAndAByteOrderMarkMoveNoPosition) {
  const std::string plain = check_source("// é\nparam N;\n\trequire /* ü */ M > 0;");
  EXPECT_THAT(plain, HasSubstr("test.cnc:3:18: error: there is no parameter or constant named 'M'"));
  EXPECT_EQ(check_source("\xEF\xBB\xBF// é\r\nparam N;\r\n\trequire /* ü */ M > 0;\r\n"), plain);
}

TEST(Limits, Nesting) {
  EXPECT_EQ(check_source(nested(limits::nesting)), "");
  EXPECT_THAT(check_source(nested(limits::nesting + 1)), HasSubstr("brackets nest more than 64 deep [limit]"));
  EXPECT_THAT(check_source(nested(100'000)), HasSubstr("brackets nest more than 64 deep [limit]"));
  EXPECT_THAT(check_source("[" + repeated("a<", 100'000)), HasSubstr("brackets nest more than 64 deep [limit]"));
}

TEST(Limits, LongRunsOfSignsNeedNoStack) {
  EXPECT_EQ(check_source("require " + std::string(50'001, '!') + std::string(50'001, '-') + "1 > 0;"), "");
}

TEST(Limits, ALineOfRangesIsReadOnce) {
  EXPECT_THAT(check_source("env -> [x : " + repeated("0..", 100'000) + "0];"), HasSubstr("test.cnc:1:17: error"));
}

TEST(Limits, Terms) {
  EXPECT_EQ(check_source("const K = 1" + repeated("+1", limits::expression_terms - 1) + ";"), "");
  EXPECT_THAT(check_source("const K = 1" + repeated("+1", limits::expression_terms) + ";"),
              HasSubstr("this has more than 512 terms [limit]"));
}

TEST(Limits, ConstantsThatWaitForLaterOnes) {
  EXPECT_EQ(check_source("const K0 = 0;" + repeated("const K{1} = K{0} + 1;\n", 1000)), "");
  EXPECT_THAT(check_source(repeated("const K{0} = K{1};\n", 1000) + "const K1000 = 0;"),
              HasSubstr("more than 64 constants wait for later ones [limit]"));
}

TEST(Limits, Counts) {
  EXPECT_THAT(check_source(repeated("param N{0};", limits::sizes + 1)), HasSubstr("at most 32 sizes [limit]"));
  EXPECT_THAT(check_source("[int x : i];" + repeated("(s{0}) -> [x : {0}] {{ x = 1; }}\n", limits::steps + 1)),
              HasSubstr("at most 1000 steps [limit]"));
  EXPECT_THAT(
      check_source("[int x : i]; (s) -> [x : -1]" + repeated(", [x{0} @ x : {0}]", limits::step_accesses) + "{}"),
      HasSubstr("at most 256 reads and writes [limit]"));
  EXPECT_THAT(check_source(repeated("use u{0} = \"used/empty.cnc\" ();\n", limits::uses + 1),
                           source_folder / "tests/diagnostics/cases/test.cnc"),
              HasSubstr("at most 256 uses [limit]"));
}

TEST(Limits, AnEndlessFileIsRefused) {
  Sources sources;
  Diagnostics diagnostics;
  EXPECT_FALSE(sema::analyse(std::filesystem::path("/dev/zero"), {}, sources, diagnostics));
  EXPECT_EQ(render(diagnostics, sources), "cncc: error: '/dev/zero' is larger than 1048576 bytes [limit]\n");
}

TEST(Limits, SlowOperationsAreStoppedInTime) {
  const poly::Context isl;
  const std::string sum = "12223a + 12224b + 36674c + 61119d + 85569e + 999983f + 1000003g + 7777777h";
  const isl::map knapsack(isl.get(), "[N] -> { [a,b,c,d,e,f,g,h] -> [" + sum + "] : 0 <= a,b,c,d,e,f,g,h <= N }");
  {
    const poly::Watchdog watchdog(isl.get(), std::chrono::milliseconds(100));
    EXPECT_THROW(knapsack.reverse().lexmin(), isl::exception);
  }
  EXPECT_FALSE(knapsack.is_empty());
}

TEST(Limits, OtherThreadsDoNotUseUpAProofsTime) {
  const poly::Context isl;
  const poly::Watchdog watchdog(isl.get(), std::chrono::milliseconds(100));
  std::jthread([] {
    for (const std::clock_t start = std::clock(); std::clock() - start < CLOCKS_PER_SEC / 3;) continue;
  }).join();
  EXPECT_EQ(isl_ctx_aborted(isl.get().get()), 0);
}

TEST(Limits, ListsOfAnyLengthShareOneBudget) {
  const auto check = [](const std::string& pattern, std::size_t count) {
    return check_source("param N; [int x : i]; env -> [x : -9..-1]; env <- [x : -1];" + repeated(pattern, count),
                        "test.cnc", 20'000);
  };
  for (const auto& [kind, pattern] :
       {std::pair{"requirement", "require N != {0};\n"}, std::pair{"input", "env -> [a{0} @ x : {0}];\n"},
        std::pair{"output", "env <- [a{0} @ x : -1];\n"}}) {
    EXPECT_EQ(check(pattern, 3), "") << kind;
    EXPECT_THAT(check(pattern, 2000), HasSubstr(fmt::format("this {}, with those before it, is too complex", kind)));
  }
}

// These operations are few but slow, so only the watchdog stops them.
TEST(Limits, TheProofOfCoarseStepsIsStoppedInTime) {
  const std::string graph = R"(param N, A, B, C, D, E, F, G, H; [int x : i]; [int y : i];
env -> [x : 0..<N]; env <- [y : 0..<N]; (copy : i) where 0 <= i < N <- [x : i] -> [y : i] { y = x; })";
  const std::string coarse = R"(coarse (copy : a..<b)
  where (12223*A + 12224*B + 36674*C + 61119*D + 85569*E + 999983*F + 1000003*G + 7777777*H + {1}*a) % (1000003 + {0})
    == b % (77773 + {0})
  <- [x : a..<b] -> [y : a..<b] {{ y(a) = 1; }})";
  const std::clock_t start = std::clock();
  EXPECT_THAT(check_source(graph + repeated(coarse, 40)), HasSubstr("on the coarse steps of (copy) [too-complex]"));
  EXPECT_LT(std::clock() - start, 20 * CLOCKS_PER_SEC);
}

TEST(Limits, ColumnsAreRightAtTheEndOfALongLine) {
  const std::string line = repeated("cpp {{}} /* é😀 */ ", 40'000);
  EXPECT_THAT(check_source("// ü\n" + line + "require M > 0;"), HasSubstr("test.cnc:2:640009: error"));
}

TEST(Limits, EverySpentBudgetIsReported) {
  const std::string graph = R"(param N; require N > 0; [int x : i]; env <- [x : 0..<N];
(fill : i) where 0 <= i < N <- [half @ x : (i-1)/2] else 0 -> [x : i] { x = half; })";
  EXPECT_THAT(check_source(graph, "test.cnc", 1), HasSubstr("is too complex to prove [too-complex]"));
  unsigned long budget = 1;
  bool named_the_step = false;
  for (std::string report; !(report = check_source(graph, "test.cnc", budget)).empty(); budget += 1 + budget / 8) {
    ASSERT_THAT(report, HasSubstr("[too-complex]"));
    named_the_step |= report.find("test.cnc:2:1: error: (fill) is too complex to prove") != std::string::npos;
  }
  EXPECT_TRUE(named_the_step);
}

}  // namespace
}  // namespace cncc::test
