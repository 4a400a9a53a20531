#include "geometry/layout.hpp"

namespace cnc {
namespace {

Machine on_ranks(Machine machine, int ranks) {
  machine.ranks = ranks;
  return machine;
}

std::vector<Tiling> tilings_of(const Problem& problem, const std::vector<TileSizes>& sizes) {
  std::vector<Tiling> tilings;
  tilings.reserve(sizes.size());
  for (std::size_t stage = 0; stage < sizes.size(); ++stage)
    tilings.emplace_back(problem.stages[stage], sizes[stage].sizes);
  return tilings;
}

}  // namespace

Layout::Layout(const Problem& problem, const Tuning& tuning, const Machine& machine, int ranks)
    : machine_(on_ranks(machine, ranks)),
      sizes_(choose_tile_sizes(problem, tuning, machine_)),
      graph_(problem, tilings_of(problem, sizes_)),
      placements_(choose_placements(graph_, tuning, ranks)) {
  for (int stage = 0; stage < graph_.stages(); ++stage) graph_.place(stage, placements_[stage].shares);
}

double Layout::steps() const {
  double steps = 0;
  for (int stage = 0; stage < graph_.stages(); ++stage) {
    const StageSpace& space = graph_.problem().stages[stage];
    if (!space.pieces.empty()) steps += TileCost(space, machine_).estimate(sizes_[stage].sizes).steps;
  }
  return steps;
}

}  // namespace cnc
