#include "passes/device_code.hpp"

#include <gmock/gmock.h>

namespace cncc::passes {
namespace {

using testing::HasSubstr;

// One step, which writes `y` of that type.
ir::Graph graph_with(const std::string& cpp, const std::string& body, const std::string& type = "double") {
  ir::Graph graph;
  graph.scopes.emplace_back();
  graph.preamble.push_back({cpp});
  graph.items.push_back({.name = "item", .type = {type}});
  graph.steps.push_back({.name = "step", .variables = {"i"}, .writes = {{.name = "y"}}, .body = {body}});
  return graph;
}

std::string obstacle(const std::string& cpp, const std::string& body, const std::string& type = "double") {
  const ir::Graph graph = graph_with(cpp, body, type);
  return DeviceCode(graph).add_step(0).value_or("");
}

TEST(DeviceCode, AcceptsArithmeticAndWhatCppBlocksMark) {
  EXPECT_EQ(obstacle("", "for (std::int64_t k = 0, n = 2; k < n; ++k) y += std::sqrt(std::max<double>(i, 1.e3));"), "");
  EXPECT_EQ(obstacle("#define TWICE(x) (2 * (x))\nnamespace mine { template <class T> constexpr T half(T v) "
                     "{ return v / 2; } }\nint unused() { throw 1; }",
                     "y = TWICE(mine::half(i));"),
            "");
  EXPECT_EQ(obstacle("enum Side { left, right }; CNC_DEVICE inline int of(Side s) { return s; }", "y = of(right);"),
            "");
}

TEST(DeviceCode, NamesWhatNvccWouldDropOrRefuse) {
  EXPECT_THAT(obstacle("", "if (i < 0) throw 1;"), HasSubstr("`throw`"));
  EXPECT_THAT(obstacle("constexpr int f(int v) { if (v) throw 1; return 0; }", "y = f(i);"), HasSubstr("`throw`"));
  EXPECT_THAT(obstacle("", "y = y * 1.5i;", "std::complex<double>"), HasSubstr("an imaginary literal"));
  EXPECT_THAT(obstacle("", "y[0] = y.at(i);", "std::array<int, 2>"), HasSubstr("`.at()`"));
  EXPECT_THAT(obstacle("", "y = 1;", "long double"), HasSubstr("`long double`"));
  EXPECT_THAT(obstacle("#include \"mine.hpp\"", "y = 2 * mine(i);"), HasSubstr("`mine`, which no `cpp` block"));
  EXPECT_THAT(obstacle("int table[2];", "y = 2 * table[i];"), HasSubstr("`table`, which is not constexpr"));
  EXPECT_THAT(obstacle("struct V { int x; }; V operator+(V a, V) { return a; }", "y = y + y;", "V"),
              HasSubstr("an operator of V"));
}

TEST(DeviceCode, TakesOnlyTheThrowsThatItCanReport) {
  EXPECT_EQ(obstacle("", R"(if (i < 0) throw std::domain_error("a" "b");)"), "");
  EXPECT_THAT(obstacle("", "throw std::domain_error(std::to_string(i));"), HasSubstr("`throw`"));
  EXPECT_THAT(obstacle("", R"(throw std::system_error("a");)"), HasSubstr("`throw`"));
  EXPECT_THAT(obstacle("", "throw std::domain_error(\"" + std::string(256, 'a') + "\");"), HasSubstr("`throw`"));
  EXPECT_THAT(obstacle("", R"(try { throw std::domain_error("a"); } catch (...) {})"), HasSubstr("`try`"));
}

TEST(DeviceCode, FindsComplexNumbersWhereverTheyAreReached) {
  const auto uses_complex = [](const std::string& body, const std::string& type) {
    const ir::Graph graph = graph_with("using Z = std::complex<float>; struct Wave { Z left, right; };", body, type);
    DeviceCode code(graph);
    EXPECT_EQ(code.add_step(0), std::nullopt);
    return code.uses_complex();
  };
  EXPECT_TRUE(uses_complex("y.left += y.right;", "Wave"));
  EXPECT_TRUE(uses_complex("y = Z(1, i) == Z();", "bool"));
  EXPECT_TRUE(uses_complex("y = std::polar(1.0, 2.0).real();", "double"));
  EXPECT_TRUE(uses_complex("const std::complex<double> z(1, i); y = z.imag();", "double"));
  EXPECT_FALSE(uses_complex("const double norm = i; y = norm;", "double"));
}

TEST(DeviceCode, MarksOnlyWhatTheStepReaches) {
  const ir::Graph graph = graph_with(
      "inline constexpr int a = 1; constexpr int b = 2; constexpr int f() { constexpr int c = a; return c; }",
      "y = f();");
  DeviceCode code(graph);
  code.add_step(0);
  EXPECT_EQ(code.preamble()[0].text,
            " __device__ constexpr int a = 1; constexpr int b = 2; "
            "CNC_DEVICE constexpr int f() { constexpr int c = a; return c; }");
}

}  // namespace
}  // namespace cncc::passes
