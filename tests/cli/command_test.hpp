// Runs cncc as a user would, in a folder with an awkward name.
#pragma once

#include <csignal>

#include "driver/process.hpp"
#include "support/test_folder.hpp"

namespace cncc::test {

using driver::ProcessResult;
using driver::Words;
using testing::ElementsAre;
using testing::HasSubstr;

inline const std::string sums_graph = CNCC_SOURCE_DIR "/tests/cli/graphs/sums.cnc";
inline const std::string heat_graph = CNCC_SOURCE_DIR "/examples/heat2d.cnc";

class CommandTest : public testing::Test {
 protected:
  CommandTest() {
    setenv("OMPI_ALLOW_RUN_AS_ROOT", "1", 1);
    setenv("OMPI_ALLOW_RUN_AS_ROOT_CONFIRM", "1", 1);
    setenv("OMPI_MCA_oob_tcp_if_include", "lo", 1);
    setenv("OMPI_MCA_btl_tcp_if_include", "lo", 1);
    std::signal(SIGINT, SIG_DFL);
    current_path(folder.path());
  }
  ~CommandTest() override { current_path(started_in); }

  static ProcessResult run(const Words& command) { return run_process(command, driver::Capture::output_and_errors); }

  static ProcessResult cncc(Words words) {
    words.insert(words.begin(), CNCC_PATH);
    return run(words);
  }

  static std::string output_of(const Words& words) {
    const ProcessResult result = cncc(words);
    EXPECT_EQ(result.status, 0) << result.errors;
    return result.output;
  }

  // The command must print one line, an error with these words in it.
  static void expect_refusal(const Words& words, int status, const std::string& cause) {
    const ProcessResult result = cncc(words);
    EXPECT_EQ(result.status, status) << cause;
    EXPECT_THAT(result.errors, testing::MatchesRegex("[a-z0-9]+: error: [^\n]*\n"));
    EXPECT_THAT(result.errors, HasSubstr(cause));
    EXPECT_EQ(result.output, "");
  }

  std::filesystem::path started_in = std::filesystem::current_path();
  TestFolder folder;
};

}  // namespace cncc::test
