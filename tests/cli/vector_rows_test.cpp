// Rows of steps in vectors: what GCC itself reports of them, and what a body can observe.
#include <regex>

#include "cli/command_test.hpp"
#include "driver/files.hpp"

namespace cncc::test {
namespace {

struct WrittenBody {
  std::string name;
  std::string step;  // All that follows its domain.
};

std::ostream& operator<<(std::ostream& out, const WrittenBody& body) { return out << body.name; }

class VectorRows : public CommandTest {
 protected:
  ~VectorRows() override { unsetenv("CXXFLAGS"); }
};

class VectorisedBody : public VectorRows, public testing::WithParamInterface<WrittenBody> {};

TEST_P(VectorisedBody, IsInTheReportOfGccAndRight) {
#if defined(__clang__) || defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
  GTEST_SKIP() << "the report is that of GCC without sanitizers";
#endif
  folder.write("g.cnc", R"(param H, W;
cpp { struct Pixel { float r, g, b; }; struct Pair { float u, v; };
      inline float twice(float v) { return 2 * v; }
      template <class View> float blend(const View& u, int64_t y, int64_t x) {
        return u(y-1, x-1) + u(y-1, x) + u(y-1, x+1) + u(y, x-1) + u(y, x) + u(y, x+1) + u(y+1, x-1) + u(y+1, x+1); } }
[float a : y, x]; [Pair c : y, x]; [float out : y, x]; [Pixel colour : y, x]; [float sum : y] reduce +;
[float most : y] reduce max; [int count : y] reduce +;
env -> [a : -3..H+2, -3..W+2];
env <- [out : 0..<H, 0..<W] else 0, [colour : 0..<H, 0..<W] else { Pixel{} }, [sum : 0..<H] else 0,
       [most : 0..<H] else 0, [count : 0..<H] else 0;
(s : y, x) where 0 <= y < H, 0 <= x < W )" +
                            GetParam().step);
  setenv("CXXFLAGS", "-fdump-tree-vect-optimized=report", 1);  // With these, a program is cached for one folder only.
  output_of({"build", "g.cnc", "-o", "g"});

  // The report has a section for each function. Loops over the lanes of a total do not count.
  const std::string report = driver::read_file("report").value_or("");
  const std::size_t begin = report.find("plain::stage0 ");
  ASSERT_NE(begin, std::string::npos);
  const std::string section = report.substr(begin, report.find(";; Function", begin) - begin);
  EXPECT_TRUE(std::regex_search(section.substr(0, section.find("\n{")),
                                std::regex("(_row.hpp|g.cpp)[0-9:]* optimized: loop vectorized")));

  unsetenv("CXXFLAGS");
  EXPECT_THAT(output_of({"verify", "g.cnc", "H=3", "W=77", "--in", "a=random"}), HasSubstr("agree"));
}

const std::string window = "<- [a : y-1..y+1, x-1..x+1] -> [out : y, x]";

INSTANTIATE_TEST_SUITE_P(
    Kinds, VectorisedBody,
    testing::Values(
        WrittenBody{"LoopsThatSkipTheCentre", window + R"({
          for (auto i = y-1; i <= y+1; ++i)
            for (auto j = x-1; j <= x+1; ++j) if (i != y || j != x) out += a(i, j); })"},
        WrittenBody{"AWideWindow", R"(<- [a : y-3..y+3, x-3..x+3] -> [out : y, x] {
          for (auto i = y-3; i <= y+3; ++i) for (auto j = x-3; j <= x+3; ++j) out += a(i, j); })"},
        WrittenBody{"ARangeOfAnySize", "<- [a : y, -3..x] -> [out : y, x] { out = a(x) + a(x - 2); }"},
        WrittenBody{"TheLeastOfAList", window + "{ out = std::min({a(y, x-1), a(y, x), a(y, x+1)}); }"},
        WrittenBody{"ALambdaAndAnEarlyReturn", window + R"({
          const auto at = [&](int i, int j) { return twice(a(y+i, x+j)); };
          if (at(0, 0) < 1) return;
          out = at(-1, 0) + at(1, 0) + at(0, -1) + at(0, 1); })"},
        WrittenBody{"AHelperThatTakesAView", window + "{ out = blend(a, y, x); }"},
        WrittenBody{"AStruct", "<- [a : y, x-1..x+1] -> [colour : y, x] { colour = {a(x-1), a(x), 2 * a(x+1)}; }"},
        WrittenBody{"StructsThatALambdaTakes", R"(<- [c : y-1..y+1, x-1..x+1] -> [out : y, x] {
          const auto around = [&](auto part) { return part(c(y-1, x)) + part(c(y+1, x)) + part(c(y, x-1)); };
          const auto [u, v] = c(y, x);
          out = u * around([](Pair p) { return p.u; }) + v * around([](Pair p) { return p.v; }); }
          (make : y, x) where -1 <= y <= H, -1 <= x <= W <- [a : y, x] -> [c : y, x] { c = {a, 1 - a}; })"},
        WrittenBody{"AClampedValue", "<- [a : y, x] -> [out : y, x] { out = std::clamp(2 * a, 0.5f, a + 0.75f); }"},
        WrittenBody{"AFloatingMaximum", "<- [a : y, x] -> [out : y, x], [most : y] { out = a; most = -a; }"},
        WrittenBody{"ACount", "<- [a : y, x] -> [count : y] { count = a > 0.5f; }"}),
    testing::PrintToStringParamName());

TEST_F(VectorRows, EachStepRunsOnceThoughVectorsOverlap) {
  folder.write("g.cnc", R"(param N; cpp { long calls; }
[int x : i]; [long seen]; env <- [seen];
(make : i) where 0 <= i < N -> [x : i] { x = i; __atomic_add_fetch(&calls, 1, __ATOMIC_RELAXED); }
(look) <- [x : 0..<N] -> [seen] { seen = calls + x(0); })");
  EXPECT_THAT(output_of({"run", "g.cnc", "N=101", "--tile", "37"}), HasSubstr("101"));
}

TEST_F(VectorRows, AWideViewNamesTheFirstStepAtFaultEvenIfItWouldNeverStop) {
  folder.write("g.cnc", R"(param N, from; [int x : i]; [int y : i]; env <- [y : 0..<N];
(make : i) where 0 <= i < N -> [x : i] { x = i + 2; }
(search : i) where 0 <= i < N <- [x : 0..<N] -> [y : i]
  { y = x(i); if (i >= from) for (auto k = i; x(k) != 0; ++k) ++y; })");
  expect_refusal({"run", "g.cnc", "N=100", "from=41", "--threads", "1"}, 1,
                 "(search : 41) failed: index 100 of x is outside its range 0..99");
}

TEST_F(VectorRows, OneLargeByteAnywhereKeepsARowFromItsCopyForSmallOnes) {
  // Every third row has one large byte, a column further on each time, out to the cells beyond the row's steps.
  folder.write("g.cnc", R"(param W; [int8_t cell : y, x]; [int sum : y, x]; env <- [sum : 0..3*W+6, 0..<W];
(make : y, x) where -1 <= y <= 3*W+7, -1 <= x <= W -> [cell : y, x]
  { cell = y == 3 * x + 3 ? (x % 2 == 0 ? 8 : -1) : (x + y + 2) % 8; }
(add : y, x) where 0 <= y <= 3*W+6, 0 <= x < W <- [cell : y-1..y+1, x-1..x+1] -> [sum : y, x]
  { for (auto i = y-1; i <= y+1; ++i) for (auto j = x-1; j <= x+1; ++j) sum += cell(i, j); })");
  for (const char* width : {"W=63", "W=128", "W=191"})
    EXPECT_THAT(output_of({"verify", "g.cnc", width}), HasSubstr("agree"));
}

TEST_F(VectorRows, ACounterOfBytesIsComparedInFullWhereItOutgrowsAByte) {
  // Each sum is 3 or 259, or -253 after the subtraction.
  folder.write("g.cnc", R"(param W; [uint8_t cell : y, x]; [uint8_t kind : y, x]; [int kinds] reduce +;
env <- [kinds] else 0;
(make : y, x) where 0 <= y < 2, 0 <= x < W + 3 -> [cell : y, x] { cell = x % 4 == 0 ? 3 : x % 4 < 3 ? 128 * y : 0; }
(judge : y, x) where 0 <= y < 2, 0 <= x < W <- [cell : y, x..x+3] -> [kind : y, x]
  {
    int sum = cell(x) + cell(x+1) + cell(x+2) + cell(x+3);
    int less = 6 - sum;
    kind = (sum == 3) + 2 * (less < 0) + 4 * (sum >= 259);
  }
(count : y, x) where 0 <= y < 2, 0 <= x < W <- [kind : y, x] -> [kinds] { kinds = kind; })");
  EXPECT_EQ(output_of({"run", "g.cnc", "W=200"}), "kinds = 1400\n");
}

TEST_F(VectorRows, TheRowsOfAnEliminationAgreeAndNameTheirFirstFault) {
  folder.write("g.cnc", R"(param N; param int bad = -1; [double a : k, i, j]; env <- [a : N, 0..<N, 0..<N];
(make : i, j) where 0 <= i < N, 0 <= j < N -> [a : 0, i, j] { a = i == j ? N : 1.0 / (1 + i + 2 * j); }
(clear : k, i, j) where 0 <= k < N, 0 <= i < N, 0 <= j < N
  <- [own @ a : k, 0..<N, j], [lead @ a : k, 0..<N, k] -> [a : k+1, i, j]
  { a = i == k || j < k ? own(i) : j == k ? 0 : own(i) - lead(i) / lead(k) * own(k == bad ? N : k); })");
  EXPECT_THAT(output_of({"verify", "g.cnc", "N=37"}), HasSubstr("agree"));
  expect_refusal({"run", "g.cnc", "N=37", "bad=5", "--threads", "1"}, 1, "(clear : 5, 0, 6) failed: index 37 of own");
}

TEST_F(VectorRows, RowsThatPrefetchAgree) {
  // The tile's scratch is too large for a core's cache.
  const Words run{"run", heat_graph, "N=700", "T=3", "--in", "initial=random", "--plan"};
  const auto result = [&](const Words& more) {
    Words words = run;
    words.insert(words.end(), more.begin(), more.end());
    words.insert(words.end(), {"--out", "result=result.npy"});
    output_of(words);
    return driver::read_file("result.npy").value();
  };
  EXPECT_TRUE(result({"tiled", "--tile", "1000"}) == result({"plain"}));
}

TEST_F(VectorRows, AnExtremeKeepsNaNAndTheSignOfZero) {
  folder.write("g.cnc", R"(param N; param float odd = 0; [float least] reduce min; [double most] reduce max;
env <- [least] else 1, [most] else 1;
(s : i) where 0 <= i < N -> [least], [most] { least = i == 17 ? -odd : 0; most = i == 17 ? odd : -0.0; })");
  EXPECT_THAT(output_of({"run", "g.cnc", "N=50"}), testing::MatchesRegex("least = -0[.0]*\nmost = 0[.0]*\n"));
  EXPECT_THAT(output_of({"run", "g.cnc", "N=50", "odd=nan"}),
              testing::MatchesRegex("least = [nN]a[nN]\nmost = [nN]a[nN]\n"));
}

TEST_F(VectorRows, ALongSumDoesNotDrift) {
  folder.write("g.cnc",
               "param N; [float sum] reduce +; env <- [sum] else 0; (s : i) where 0 <= i < N -> [sum] { sum = 0.1f; }");
  const std::string output = output_of({"run", "g.cnc", "N=1000003", "--tile", "1000003"});
  EXPECT_NEAR(std::stod(output.substr(output.find('=') + 1)), 100000.3, 1);
}

}  // namespace
}  // namespace cncc::test
