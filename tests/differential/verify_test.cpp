// cncc verify itself, and the graphs in cases/. Each of those lists its runs in lines that start "// verify:".
#include <nlohmann/json.hpp>

#include "cli/command_test.hpp"
#include "differential/generator/trial.hpp"
#include "driver/comparison.hpp"
#include "driver/files.hpp"

namespace cncc::test {
namespace {

const std::filesystem::path hard_cases = CNCC_SOURCE_DIR "/tests/differential/cases";

std::set<std::string> hard_case_names() {
  std::set<std::string> names;
  for (const auto& entry : std::filesystem::directory_iterator(hard_cases)) {
    if (entry.is_regular_file()) names.insert(entry.path().stem());
  }
  return names;
}

class HardCase : public CommandTest, public testing::WithParamInterface<std::string> {};

TEST_P(HardCase, TiledRunsAgree) {
  prepare_environment();
  const std::string path = hard_cases / (GetParam() + ".cnc");
  const std::string mark = "// verify:";
  std::ifstream file(path);
  int runs = 0;
  for (std::string line; std::getline(file, line);) {
    if (!line.starts_with(mark)) continue;
    Words command{"verify", path};
    driver::append(command, driver::split_words(line.substr(mark.size()), path));
    EXPECT_THAT(output_of(command), HasSubstr("with the steps run one at a time")) << line;
    ++runs;
  }
  EXPECT_GT(runs, 0);
}

INSTANTIATE_TEST_SUITE_P(Files, HardCase, testing::ValuesIn(hard_case_names()),
                         [](const auto& instance) { return instance.param; });

using Verify = CommandTest;

TEST_F(Verify, NamesTheFirstItemThatDiffers) {
  // No two processes agree on this body.
  folder.write("impure.cnc", R"(cpp {
#include <unistd.h>
}
param N;
[double x : t, i, j];
env <- [last @ x : 9, -2..N, 1..3];
(fill : i, j) where -2 <= i <= N, 1 <= j <= 3 -> [x : 9, i, j] { x = i >= 4 && j == 2 ? 1 + 1e-12 * getpid() : 1; })");
  expect_refusal({"verify", "impure.cnc", "N=6"}, 1, "[x : 9, 4, 2] is 1.0");
  expect_refusal({"verify", "impure.cnc", "N=6"}, 1, "3 of the 27 in 'last' differ");
  EXPECT_THAT(output_of({"verify", "impure.cnc", "N=6", "--tolerance", "1e-5"}),
              HasSubstr("(27 values, within 1e-05)"));
  EXPECT_EQ(output_of({"verify", "impure.cnc", "N=3", "--tile", "2", "--out", "last=kept.npy"}),
            "impure: the tiled run agrees with the steps run one at a time (18 values, bit for bit)\n");
  EXPECT_THAT(folder.read("kept.npy"), HasSubstr("(6, 3)"));
  expect_refusal({"verify", "impure.cnc", "N=3", "--tolerance", "-1"}, 2, "--tolerance");
  expect_refusal({"verify", "impure.cnc", "N=3", "--out", "lest=none"}, 2, "did you mean 'last'?");
}

TEST_F(Verify, AcceptsAnyNaNForAnotherAlsoInAStruct) {
  // The payload differs from process to process.
  folder.write("nans.cnc", R"(cpp {
#include <unistd.h>
struct Sample { int id; float parts[2]; double mean; };
}
param int stray = 0;
[double x];
[std::complex<double> z];
[Sample s];
env <- [x], [z], [s];
(fill) -> [x], [z], [s] {
  x = __builtin_bit_cast(double, 0x7FF8'0000'0000'0000 + getpid());
  z = {1, x};
  s = {stray * getpid(), {1, __builtin_bit_cast(float, 0x7FC0'0000 + getpid())}, x};
})");
  EXPECT_THAT(output_of({"verify", "nans.cnc"}), HasSubstr("3 tiled runs agree"));
  expect_refusal({"verify", "nans.cnc", "stray=1"}, 1, "1 of the 1 in 's' differs");
}

TEST_F(Verify, AcceptsALongSumAndRejectsAWrongOne) {
  // Only the first run can make the folder, and it then adds 1 too much.
  folder.write("sum.cnc", R"(cpp {
#include <sys/stat.h>
}
param N;
[float sum] reduce +;
env <- [sum] else 0;
(add : i) where 0 <= i < N -> [sum] { sum = i == 7 && mkdir("spoilt", 0700) == 0 ? 1.1f : 0.1f; })");
  expect_refusal({"verify", "sum.cnc", "N=11000"}, 1, "in the tiled run, but 1100");
  EXPECT_THAT(output_of({"verify", "sum.cnc", "N=11000"}), HasSubstr("3 tiled runs agree"));
}

TEST(Comparison, IgnoresPaddingAndTheKindOfNaNButNotTheSignOfZero) {
  const driver::ElementLayout record{cnc::ElementKind::record, {0xFF, 0}};
  EXPECT_FALSE(driver::compare_arrays("a1b2", "a3b4", record, 0));
  EXPECT_EQ(driver::compare_arrays("a1b2", "a1c2", record, 0).value().found, "the bytes 63 32");

  const auto bytes = [](float value) { return std::string(reinterpret_cast<const char*>(&value), sizeof value); };
  const driver::ElementLayout real{cnc::ElementKind::real, {0xFF, 0xFF, 0xFF, 0xFF}};
  EXPECT_FALSE(driver::compare_arrays(bytes(NAN), bytes(-NAN), real, 0));
  EXPECT_TRUE(driver::compare_arrays(bytes(0), bytes(-0.0F), real, 0));
  EXPECT_TRUE(driver::compare_arrays(bytes(1), bytes(NAN), real, 0.5));
}

using LargeRun = CommandTest;

TEST_F(LargeRun, CountsMoreStepsThanFitIn32Bits) {
  folder.write("count.cnc", R"(param N;
[uint32_t v : t, i];
env <- [last @ v : N, N-1] else 0;
(add : t, i) where 1 <= t <= N, 0 <= i < N <- [old @ v : t-1, i] else i -> [v : t, i] { v = old + 1; })");
  EXPECT_THAT(output_of({"run", "count.cnc", "N=66000", "--stats", "stats.json"}), HasSubstr("131999"));
  EXPECT_EQ(nlohmann::json::parse(folder.read("stats.json")).at("steps"), 66'000LL * 66'000);
}

TEST_F(LargeRun, IsRefusedWhereIndicesOverflowOrArraysDoNotFit) {
  folder.write("far.cnc", R"(param N, K;
[int v : i];
env <- [v : 1000000 * K ..< 1000000 * K + N];
(fill : i) where 0 <= i < N -> [v : 1000000 * K + i] { v = i; })");
  EXPECT_THAT(output_of({"run", "far.cnc", "N=3", "K=1000000"}), HasSubstr("0, 1, 2"));
  expect_refusal({"run", "far.cnc", "N=3", "K=10000000000000"}, 1, "too large");
  expect_refusal({"run", "far.cnc", "N=9223372036854775807", "K=1"}, 1, "too large");
  expect_refusal({"run", "far.cnc", "N=100000000000000", "K=1"}, 1, "do not fit in memory");
}

}  // namespace
}  // namespace cncc::test
