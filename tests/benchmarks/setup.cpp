// Times all that one rank does before its first tile, for more and more ranks with the same share each. No rank is
// started. Prints a Markdown table. Arguments: SIDE ROUNDS, for SIDE x SIDE cells on each rank.
#include <fmt/core.h>

#include <chrono>
#include <stdexcept>

#include "execution/execution.hpp"

namespace cnc_graph_heat2d {
extern const cnc::Program program;
}

namespace {

using Clock = std::chrono::steady_clock;

struct SetUp {
  double choosing = 1e9;  // Tile sizes and placement.
  double listing = 1e9;   // The parts of the arrays that the rank loads and stores.
  cnc::Index cells = 0;
};

SetUp best_set_up(cnc::Index n, int ranks, int rounds) {
  cnc::Tuning tuning{.threads = 1};
  tuning.machine = cnc::Machine::measured(1);
  SetUp best;
  for (int round = 0; round < rounds; ++round) {
    const auto start = Clock::now();
    const cnc::Execution execution(cnc_graph_heat2d::program, {n, 100}, tuning, ranks / 3, ranks);
    const auto chosen = Clock::now();
    best.cells = 0;
    for (const auto& runs : {execution.needed(0), execution.stored(0)}) {
      for (const cnc::ElementRun& run : runs) best.cells += run.count;
    }
    best.listing = std::min(best.listing, std::chrono::duration<double>(Clock::now() - chosen).count());
    best.choosing = std::min(best.choosing, std::chrono::duration<double>(chosen - start).count());
  }
  return best;
}

}  // namespace

int main(int count, char** words) try {
  if (count != 3) throw std::invalid_argument("arguments: SIDE ROUNDS");
  fmt::print(
      "| Ranks | N | Choosing, ms | Listing its part, ms | Million cells read and stored |\n|---|---|---|---|---|\n");
  for (int side = 4; side <= 256; side *= 2) {
    const cnc::Index n = std::stol(words[1]) * side;
    const SetUp set_up = best_set_up(n, side * side, std::stoi(words[2]));
    fmt::print("| {} | {} | {:.1f} | {:.1f} | {:.0f} |\n", side * side, n, 1e3 * set_up.choosing, 1e3 * set_up.listing,
               1e-6 * static_cast<double>(set_up.cells));
  }
  return 0;
} catch (const std::exception& error) {
  fmt::print(stderr, "{}\n", error.what());
  return 1;
}
