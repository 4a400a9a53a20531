#include "geometry/layout.hpp"

#include <bit>

namespace cnc {
namespace {

constexpr int tiles_sampled = 32;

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

// A power of two, about a quarter as many.
int far_fewer(int ranks) { return std::max(static_cast<int>(std::bit_floor(static_cast<unsigned>(ranks - 1))) / 2, 1); }

}  // namespace

Layout::Trial::Trial(const Problem& problem, const Tuning& tuning, const Machine& machine)
    : ranks(machine.ranks),
      sizes(choose_tile_sizes(problem, tuning, machine)),
      graph(problem, tilings_of(problem, sizes)) {}

Layout::Layout(const Problem& problem, const Tuning& tuning, const Machine& machine, int ranks)
    : machine_(on_ranks(machine, ranks)), chosen_(std::make_unique<Trial>(problem, tuning, machine_)) {
  const PlacementRules rules{placement_requests(problem, tuning, ranks), tuning.grid,
                             wants_every_rank(problem, tuning)};
  if (ranks > 1) {
    spread(problem, tuning, rules);
    return;
  }
  chosen_->placements.kinds.resize(problem.channels.size());
  for (int stage = 0; stage < graph().stages(); ++stage)
    chosen_->placements.stages.push_back({graph().tiling(stage).shares()});
}

// Fewer ranks would take larger tiles. The bits of a `coarse` step's results may depend on its tile sizes, so those are
// chosen with the default costs, and a calibration moves tiles only from rank to rank.
void Layout::spread(const Problem& problem, const Tuning& tuning, const PlacementRules& rules) {
  Machine uncalibrated = machine_;
  uncalibrated.costs = {};
  const auto place = [&](Trial& trial, const Machine& machine, int ranks) {
    if (!trial.survey) trial.survey.emplace(trial.graph, machine, tiles_sampled);
    return choose_placements(CostModel(trial.graph, *trial.survey, machine), rules, ranks);
  };

  chosen_->placements = place(*chosen_, uncalibrated, machine_.ranks);
  for (int ranks = machine_.ranks; ranks > 1 && !rules.every_rank;) {
    ranks = far_fewer(ranks);
    auto trial = std::make_unique<Trial>(problem, tuning, on_ranks(uncalibrated, ranks));
    trial->placements = place(*trial, uncalibrated, ranks);
    const double ratio = trial->placements.price / chosen_->placements.price;
    if (ratio > 1.1) break;
    if (ratio < 0.98) chosen_ = std::move(trial);
  }

  if (machine_.costs.calibrated) {
    chosen_->placements = place(*chosen_, machine_, machine_.ranks);
    if (chosen_->ranks < machine_.ranks) {
      Placements fewer = place(*chosen_, machine_, chosen_->ranks);
      if (fewer.price <= chosen_->placements.price) chosen_->placements = std::move(fewer);
    }
  }
  for (int stage = 0; stage < graph().stages(); ++stage) chosen_->graph.place(stage, placement(stage).shares);
}

double Layout::steps() const {
  double steps = 0;
  for (int stage = 0; stage < graph().stages(); ++stage) {
    const StageSpace& space = graph().problem().stages[stage];
    if (!space.pieces.empty()) steps += TileCost(space, machine_).estimate(sizes(stage).sizes).steps;
  }
  return steps;
}

}  // namespace cnc
