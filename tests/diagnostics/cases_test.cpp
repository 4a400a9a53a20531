// Each file in cases/ is a graph, and then the exact text reported about it, in lines that start with "//|".
// With CNCC_UPDATE=1 in the environment, the tests rewrite those lines.
#include <fmt/core.h>
#include <gmock/gmock.h>

#include <cstdlib>
#include <set>

#include "diagnostics/check_source.hpp"

namespace cncc::test {
namespace {

const std::filesystem::path cases_folder = source_folder / "tests/diagnostics/cases";

std::set<std::string> case_names() {
  std::set<std::string> names;
  for (const auto& entry : std::filesystem::directory_iterator(cases_folder)) {
    if (entry.path().extension() == ".cnc") names.insert(entry.path().stem());
  }
  return names;
}

std::string as_expectation(std::string report) {
  const std::string folder = cases_folder.string() + "/";
  for (std::size_t at = report.find(folder); at != std::string::npos; at = report.find(folder)) {
    report.erase(at, folder.size());
  }
  std::istringstream lines(report);
  std::string result;
  for (std::string line; std::getline(lines, line);) result += "//| " + line + "\n";
  return result;
}

class DiagnosticCase : public testing::TestWithParam<std::string> {};

TEST_P(DiagnosticCase, HasItsText) {
  const std::filesystem::path path = cases_folder / (GetParam() + ".cnc");
  const std::string saved = contents_of(path);
  const std::string graph = saved.substr(0, saved.find("//|"));
  const std::string reported = as_expectation(check_source(graph, path));
  ASSERT_NE(reported, "");
  if (std::getenv("CNCC_UPDATE") != nullptr) {
    std::ofstream(path, std::ios::binary) << graph << reported;
  } else {
    EXPECT_EQ(reported, saved.substr(graph.size()));
  }
}

INSTANTIATE_TEST_SUITE_P(Files, DiagnosticCase, testing::ValuesIn(case_names()),
                         [](const auto& instance) { return instance.param; });

TEST(DiagnosticCodes, EachIsTestedAndDocumented) {
  std::string tested = contents_of(source_folder / "tests/diagnostics/limits_test.cpp");
  for (const std::string& name : case_names()) tested += contents_of(cases_folder / (name + ".cnc"));
  const std::string manual = contents_of(source_folder / "docs/language.md");
  for (const CodeInfo& code : code_table) {
    EXPECT_NE(tested.find(fmt::format(" [{}]", code.name)), std::string::npos) << code.name;
    EXPECT_NE(manual.find(fmt::format("| `{}` |", code.name)), std::string::npos) << code.name;
  }
}

TEST(LanguageManual, ItsGraphsAreSound) {
  const std::string manual = contents_of(source_folder / "docs/language.md");
  const std::string fence = "```cnc\n";
  int graphs = 0;
  for (std::size_t at = manual.find(fence); at != std::string::npos; at = manual.find(fence, at), ++graphs) {
    at += fence.size();
    EXPECT_EQ(check_source(manual.substr(at, manual.find("```", at) - at), source_folder / "examples/manual.cnc"), "");
  }
  EXPECT_GE(graphs, 4);
}

}  // namespace
}  // namespace cncc::test
