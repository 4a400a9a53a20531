#include "placement/layout.hpp"

#include <bit>

namespace cnc {
namespace {

constexpr int tiles_sampled = 32;
constexpr int other_trials = 3;
constexpr double clear_gain = 0.93;  // The model cannot tell tile sizes apart more finely.

constexpr double unseen_seconds = 2e-3;  // Far more than it costs to spread a stage, and far less than to start ranks.

Machine on_ranks(Machine machine, int ranks) {
  machine.ranks = ranks;
  return machine;
}

// For choices, and not for predictions.
Machine wary(Machine machine) {
  if (machine.ranks > 1) machine.least_stage_seconds = unseen_seconds;
  return machine;
}

std::vector<Tiling> tilings_of(const Problem& problem, const std::vector<TileSizes>& sizes) {
  std::vector<Tiling> tilings;
  tilings.reserve(sizes.size());
  for (std::size_t stage = 0; stage < sizes.size(); ++stage)
    tilings.emplace_back(problem.stages[stage], sizes[stage].sizes);
  return tilings;
}

// Powers of two, evenly spaced in their exponents and down to 1. There are no more of them for more ranks.
std::vector<int> fewer_than(int ranks) {
  const auto exponent = static_cast<int>(std::bit_width(static_cast<unsigned>(ranks - 1)));
  std::vector<int> counts;
  for (int trial = other_trials - 1; trial >= 0; --trial) counts.push_back(1 << (exponent * trial / other_trials));
  counts.erase(std::unique(counts.begin(), counts.end()), counts.end());
  return counts;
}

double ranks_with_work(const CostModel& model, const Placements& placements) {
  double ranks = 0;
  for (int stage = 0; stage < std::ssize(placements.stages); ++stage)
    ranks += model.stage(stage, placements.stages[stage].shares).ranks;
  return ranks;
}

}  // namespace

Layout::Trial::Trial(const Problem& problem, const Tuning& tuning, const Machine& machine, const FixedSizes& fixed)
    : ranks(machine.ranks),
      sizes(choose_tile_sizes(problem, tuning, machine, fixed)),
      graph(problem, tilings_of(problem, sizes)) {}

Layout::Layout(const Problem& problem, const Tuning& tuning, const Machine& machine, int ranks, const FixedSizes& fixed)
    : machine_(on_ranks(machine, ranks)), chosen_(std::make_unique<Trial>(problem, tuning, wary(machine_), fixed)) {
  const PlacementRules rules{placement_requests(problem, tuning, ranks), tuning.grid,
                             wants_every_rank(problem, tuning)};
  if (ranks > 1) {
    spread(problem, tuning, rules, fixed);
    return;
  }
  chosen_->placements.kinds.resize(problem.channels.size());
  for (int stage = 0; stage < graph().stages(); ++stage)
    chosen_->placements.stages.push_back({graph().tiling(stage).shares()});
}

// The tile sizes that suit fewer ranks are larger, and may be better on all of them too. The bits of a `coarse` step's
// results may depend on its tile sizes, so the default costs choose among these, and a calibration only places them.
void Layout::spread(const Problem& problem, const Tuning& tuning, const PlacementRules& rules,
                    const FixedSizes& fixed) {
  Machine uncalibrated = wary(machine_);
  uncalibrated.costs = {};
  const auto place = [&](Trial& trial, const Machine& machine) {
    if (!trial.survey) trial.survey.emplace(trial.graph, machine, tiles_sampled);
    const CostModel model(trial.graph, *trial.survey, machine);
    trial.placements = choose_placements(model, rules, machine_.ranks);
    if (trial.ranks < machine_.ranks && !rules.every_rank) {
      Placements fewer = choose_placements(model, rules, trial.ranks);
      for (Placement& placement : fewer.stages) {
        if (placement.reason == Placement::Reason::fastest) placement.reason = Placement::Reason::fewer_ranks;
      }
      if (fewer.price < trial.placements.price) trial.placements = std::move(fewer);
    }
    return rules.every_rank ? ranks_with_work(model, trial.placements) : 0;
  };

  const double wanted_ranks = place(*chosen_, uncalibrated);
  for (const int ranks : fewer_than(machine_.ranks)) {
    auto trial = std::make_unique<Trial>(problem, tuning, on_ranks(uncalibrated, ranks), fixed);
    const bool same = std::ranges::equal(trial->sizes, chosen_->sizes, {}, &TileSizes::sizes, &TileSizes::sizes);
    if (same && (rules.every_rank || ranks == 1)) continue;
    const bool enough_ranks = place(*trial, uncalibrated) >= wanted_ranks;
    if (enough_ranks && trial->placements.price < clear_gain * chosen_->placements.price) chosen_ = std::move(trial);
  }
  if (machine_.costs.calibrated) place(*chosen_, wary(machine_));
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
