// Tries a range of random graphs, and saves each that fails.
#include <fmt/core.h>

#include "differential/generator/trial.hpp"
#include "driver/files.hpp"
#include "model/command_line.hpp"

namespace {

using namespace cncc;

constexpr auto campaign_options = std::to_array<cnc::Option>({
    {"--failures", "DIR", "Where to save each failing graph, as seed_N.cnc (default: here)"},
    {"--ranks", "P", "The most ranks to run on (default: 4)"},
    {"--shrink", "BUILDS", "Spend this many builds on making each failing graph smaller"},
    {"--gpu", "", "Run on a GPU, or on the test device if NVCC names its compiler"},
    {"--time-loops", "", "Make every graph a loop over time with several phases"},
    {"--print", "", "Print the graphs, and run nothing"},
});

int campaign(const cnc::CommandLine& line) {
  if (line.operands.size() != 2) {
    fmt::print(stderr, "usage: random_graphs FIRST_SEED LAST_SEED [options]\n{}", cnc::options_help(campaign_options));
    return 2;
  }
  const auto positive = [](std::string_view what, const std::string& text) {
    return static_cast<int>(cnc::parse_positive(what, text, 1'000'000'000));
  };
  const int first = positive("FIRST_SEED", line.operands[0]);
  const int last = positive("LAST_SEED", line.operands[1]);
  const int most_ranks = positive("--ranks", line.last("--ranks").value_or("4"));
  const int builds = positive("--shrink", line.last("--shrink").value_or("1"));
  const std::filesystem::path folder = line.last("--failures").value_or(".");

  test::prepare_environment();
  int failures = 0;
  for (int seed = first; seed <= last; ++seed) {
    test::RandomGraph random = test::random_graph(seed, line.has("--time-loops"));
    random.is_for_gpu = line.has("--gpu");
    if (line.has("--print")) {
      fmt::print("// Seed {}\n{}\n", seed, test::source_text(random));
      continue;
    }
    if (seed % 25 == 0) fmt::print(stderr, "at seed {}\n", seed);
    std::optional<test::Fault> fault = test::first_fault(random, test::random_settings(random, seed, most_ranks));
    if (!fault) continue;
    ++failures;
    if (line.has("--shrink")) test::shrink(random, *fault, builds);
    driver::write_file(folder / fmt::format("seed_{}.cnc", seed), test::report(random, *fault));
    fmt::print(stderr, "seed {}: {}\n", seed, fault->message.substr(0, fault->message.find('\n')));
  }
  if (!line.has("--print")) fmt::print("{} of {} graphs failed\n", failures, last - first + 1);
  return failures == 0 ? 0 : 1;
}

}  // namespace

int main(int argc, char** argv) {
  try {
    return campaign(cnc::parse_command_line(std::vector<std::string>(argv + 1, argv + argc), campaign_options));
  } catch (const cncc::driver::Interrupted&) {
    return 1;
  } catch (const std::exception& error) {
    fmt::print(stderr, "random_graphs: error: {}\n", error.what());
    return 2;
  }
}
