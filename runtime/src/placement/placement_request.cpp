#include "placement/placement_request.hpp"

#include <fmt/format.h>

#include <numeric>

#include "cost/tile_sizes.hpp"
#include "model/errors.hpp"

namespace cnc {
namespace {

bool is_one_word(const PlaceChoice& choice) {
  return choice.axes.size() == 1 && choice.axes[0].kind != Distribution::Kind::none;
}

bool fits(const PlaceChoice& choice, const StageSpace& stage) {
  const auto entries = std::ssize(choice.axes);
  return (choice.step.empty() || std::ranges::count(stage.plan->steps, choice.step) > 0) &&
         (is_one_word(choice) || (stage.tiled <= entries && entries <= stage.sequential + stage.tiled));
}

void check_placement_options(const Problem& problem, const Tuning& tuning, int ranks) {
  const double grid_ranks = std::accumulate(tuning.grid.begin(), tuning.grid.end(), 1.0, std::multiplies{});
  if (!tuning.grid.empty() && grid_ranks != ranks) {
    throw UsageError(
        fmt::format("--grid {} has {} ranks, but the run has {}", fmt::join(tuning.grid, "x"), grid_ranks, ranks));
  }
  for (const PlaceChoice& choice : tuning.places) {
    if (!choice.step.empty()) require_step(problem.plan, choice.step, "--place");
    const auto fitting = [&](const StageSpace& stage) { return fits(choice, stage); };
    if (problem.stages.empty() || std::ranges::any_of(problem.stages, fitting)) continue;
    throw UsageError(fmt::format("--place has {} entries, but no stage that it applies to has that many tiled axes",
                                 choice.axes.size()));
  }
}

PlacementRequest request_of_line(const Problem& problem, const StageSpace& stage) {
  PlacementRequest request{.from_line = true};
  for (const PlacePlan& place : std::span(stage.plan->places).first(stage.sequential + stage.tiled)) {
    if (request.axes.emplace_back(Distribution{place.kind, evaluate(place.run, problem.sizes)}).run >= 1) continue;
    throw RunError(fmt::format("the `place` line of ({}) gives cyclic({}); it must be at least 1",
                               stage.plan->steps.front(), request.axes.back().run));
  }
  return request;
}

// The last option that names a step of the stage, or else the last that fits it, or else its line.
PlacementRequest request_for(const Problem& problem, const StageSpace& stage, const Tuning& tuning) {
  const PlaceChoice* option = nullptr;
  for (const PlaceChoice& choice : tuning.places) {
    if (fits(choice, stage) && (option == nullptr || option->step.empty() || !choice.step.empty())) option = &choice;
  }
  if (option == nullptr) return stage.plan->places.empty() ? PlacementRequest{} : request_of_line(problem, stage);
  if (is_one_word(*option)) return {.one_word = option->axes[0]};
  PlacementRequest request{std::vector<Distribution>(stage.sequential + stage.tiled - option->axes.size())};
  request.axes.insert(request.axes.end(), option->axes.begin(), option->axes.end());
  return request;
}

}  // namespace

std::vector<PlacementRequest> placement_requests(const Problem& problem, const Tuning& tuning, int ranks) {
  check_placement_options(problem, tuning, ranks);
  std::vector<PlacementRequest> requests;
  for (const StageSpace& stage : problem.stages) requests.push_back(request_for(problem, stage, tuning));
  return requests;
}

bool wants_every_rank(const Problem& problem, const Tuning& tuning) {
  return !tuning.places.empty() || !tuning.grid.empty() || !tuning.tiles.empty() ||
         std::ranges::any_of(problem.plan.stages, [](const StagePlan& stage) { return !stage.places.empty(); });
}

}  // namespace cnc
