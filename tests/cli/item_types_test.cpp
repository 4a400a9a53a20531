#include <fmt/core.h>

#include "cli/command_test.hpp"

namespace cncc::test {
namespace {

using ItemTypes = CommandTest;

TEST_F(ItemTypes, EachUnfitOneGetsOneErrorOnItsLine) {
  std::string graph =
      "cpp { struct P { double a, b; P() = default; }; struct alignas(128) Wide { int a; }; } param N;\n";
  const std::vector<std::pair<std::string, std::string>> faults{
      {"[P x0] reduce max;", "have operator< and std::numeric_limits for reduce max"},
      {"[std::complex<double> x1] reduce min;", "have operator< and std::numeric_limits for reduce min"},
      {"[P x2] reduce +;", "have operator+"},
      {"[P x3] reduce *;", "have operator*"},
      {"[Wide x4] reduce +;", "be aligned to at most 64 bytes"}};
  graph += "cpp { Wide operator+(Wide a, Wide) { return a; } }\n";
  for (std::size_t i = 0; i < faults.size(); ++i) {
    graph += fmt::format("{1} env <- [x{0}] else {{}}; (s{0} : i) where 0 <= i < N -> [x{0}] {{ x{0} = {{}}; }}\n", i,
                         faults[i].first);
  }
  const ProcessResult result = cncc({"build", folder.write("g.cnc", graph), "-o", "g"});
  EXPECT_EQ(result.status, 1);

  std::vector<std::string> errors;
  std::istringstream lines(result.errors);
  for (std::string line; std::getline(lines, line);) {
    if (line.find("error: ") != std::string::npos && !line.starts_with("cncc")) errors.push_back(line);
  }
  ASSERT_EQ(errors.size(), faults.size()) << result.errors;
  for (std::size_t i = 0; i < faults.size(); ++i) {
    EXPECT_THAT(errors[i], HasSubstr(fmt::format("g.cnc:{}:", i + 3)));
    EXPECT_THAT(errors[i], HasSubstr(fmt::format("the type of [x{}] must {}", i, faults[i].second)));
  }
}

}  // namespace
}  // namespace cncc::test
