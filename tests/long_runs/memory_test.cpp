// Histories that do not fit, and the gradient that needs them.
#include <cmath>
#include <cstring>

#include "io/npy.hpp"
#include "long_runs/long_run_test.hpp"

namespace cncc::test {
namespace {

const std::string gradient_graph = CNCC_SOURCE_DIR "/examples/gradient.cnc";

class Gradient : public LongRun {
 protected:
  void save(const std::string& name, const std::vector<cnc::Index>& shape, const std::vector<double>& cells) const {
    folder.write(name, cnc::npy_header(cnc::element_type<double>(), shape) +
                           std::string(reinterpret_cast<const char*>(cells.data()), cells.size() * sizeof(double)));
  }

  [[nodiscard]] std::vector<double> load(const std::string& name, std::size_t count) const {
    const std::string file = folder.read(name);
    std::vector<double> cells(count);
    std::memcpy(cells.data(), &file.at(file.size() - count * sizeof(double)), count * sizeof(double));
    return cells;
  }

  // Its history takes 77 MB.
  void build_large() {
    save("speed.npy", {100, 120}, std::vector<double>(12'000, 2000));
    build(gradient_graph, {"T=800", "SHOT=60", "--in", "speed=speed.npy", "--in", "observed=random"},
          {"misfit", "gradient"});
    note_expected();
  }
};

TEST_F(Gradient, ItMatchesFiniteDifferences) {
  constexpr std::size_t depth = 12;
  constexpr std::size_t width = 14;
  std::vector<double> speed(depth * width);
  for (std::size_t cell = 0; cell < speed.size(); ++cell) speed[cell] = 2000 + static_cast<double>(cell * 37 % 500);
  build(gradient_graph,
        {"T=40", "SHOT=6", "frequency=150", "buried=2.5", "receiver_offset=0.25", "--in", "speed=speed.npy", "--in",
         "observed=random"},
        {"misfit", "gradient"});
  const auto misfit_with = [&](std::size_t cell, double change) {
    std::vector<double> changed = speed;
    changed[cell] += change;
    save("speed.npy", {depth, width}, changed);
    EXPECT_EQ(run(program).status, 0);
    return load("misfit.npy", 1)[0];
  };
  misfit_with(0, 0);
  const std::vector<double> gradient = load("gradient.npy", speed.size());
  for (const std::size_t cell : {std::size_t{0}, 2 * width + 6, 3 * width + 13, 7 * width + 4}) {
    EXPECT_NEAR(misfit_with(cell, 0.5) - misfit_with(cell, -0.5), gradient[cell], 1e-4 * std::abs(gradient[cell]));
    EXPECT_NE(gradient[cell], 0);
  }
}

TEST_F(Gradient, AHistoryThatDoesNotFitIsMadeTwice) {
  build_large();
  expect_same_outputs(run(program + Words{"--memory", "1G"}));
  EXPECT_EQ(steps(), all_steps);
  for (const int ranks : {1, 2}) {
    expect_same_outputs(run(on_ranks(ranks) + program + Words{"--memory", ranks == 1 ? "56M" : "46M"}));
    EXPECT_GT(steps(), all_steps);
    EXPECT_LT(steps(), all_steps * 3 / 2);
    EXPECT_LT(statistics().at("ranks").at(0).at("peak_bytes"), 32 << 20);
  }
}

TEST_F(Gradient, ItResumesInEitherSweep) {
  build_large();
  int pieces = 0;
  ProcessResult result;
  while ((result = run_a_piece({"--memory", "56M"})).status == paused && pieces < 100) ++pieces;
  expect_same_outputs(result);
  EXPECT_GT(pieces, 6);
}

TEST_F(Gradient, AHistoryThatFitsStaysInArrays) {
  const std::string text =
      output_of({"explain", gradient_graph, "DEPTH=300", "WIDTH=300", "T=600", "SHOT=5", "--json"});
  const nlohmann::json all = nlohmann::json::parse(text);
  EXPECT_FALSE(all.at("arrays").empty());
  EXPECT_GT(all.at("predicted_peak_bytes"), 300 * 300 * 600 * sizeof(double));
}

TEST_F(Gradient, TooLittleMemoryIsRefusedWithTheItems) {
  expect_refusal({"run", gradient_graph, "DEPTH=1000", "WIDTH=1000", "T=4000", "SHOT=5", "--in", "speed=random", "--in",
                  "observed=random", "--memory", "200M"},
                 1, "of [p]");
}

}  // namespace
}  // namespace cncc::test
