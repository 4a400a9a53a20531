#include "cost/tile_sizes.hpp"

#include <fmt/format.h>

#include <cmath>
#include <optional>

#include "model/errors.hpp"
#include "tiling/sum_order.hpp"

namespace cnc {
namespace {

using Sizes = std::vector<Index>;

// 1, 2, 3, 4, 6, 8, 12, 16, 24, ...
Index rung(int height) { return height < 2 ? height + 1 : Index{3 + height % 2} << (height / 2 - 1); }

class SizeSearch {
 public:
  SizeSearch(const StageSpace& stage, const Machine& machine) : stage_(stage), cost_(stage, machine) {}

  // Grows the tile where that helps most, then trades rungs between axes while that helps.
  [[nodiscard]] Sizes cheapest() const {
    std::vector<int> heights(stage_.tiled);
    std::vector<int> best = heights;
    double least = seconds(heights);
    const auto consider = [&](const std::vector<int>& candidate) {
      const double price = seconds(candidate);
      if (price >= least * (1 - 1e-4)) return false;
      least = price;
      best = candidate;
      return true;
    };
    while (grow(heights)) consider(heights);
    for (bool improved = true; improved;) {
      improved = false;
      for (int up = -1; up < stage_.tiled; ++up) {
        for (int down = -1; down < stage_.tiled; ++down) {
          for (int rungs = 1; rungs <= 3 && up != down; ++rungs) {
            heights = best;
            if (up >= 0) heights[up] = std::min(heights[up] + rungs, top(up));
            if (down >= 0) heights[down] = std::max(heights[down] - rungs, 0);
            improved = consider(heights) || improved;
          }
        }
      }
    }
    return sizes(best);
  }

  [[nodiscard]] Sizes of_volume(Index target) const {
    std::vector<int> heights(stage_.tiled);
    const auto excess = [&](const std::vector<int>& candidate) {
      double product = 1;
      for (const Index size : sizes(candidate)) product *= static_cast<double>(size);
      return std::abs(std::log(product / static_cast<double>(target)));
    };
    for (std::vector<int> larger = heights; grow(larger) && excess(larger) < excess(heights);) heights = larger;
    return sizes(heights);
  }

 private:
  [[nodiscard]] Index span(int axis) const { return extent(stage_.bounds, stage_.sequential + axis); }

  // The first rung that covers the axis.
  [[nodiscard]] int top(int axis) const {
    const std::vector<int>& leaders = stage_.plan->coarse.size_leaders;
    if (!leaders.empty() && leaders[axis] != axis) return 0;
    int height = 0;
    while (rung(height) < span(axis)) ++height;
    return height;
  }

  [[nodiscard]] Sizes sizes(const std::vector<int>& heights) const {
    Sizes sizes;
    const std::vector<int>& leaders = stage_.plan->coarse.size_leaders;
    for (int axis = 0; axis < stage_.tiled; ++axis) {
      // Tiles that begin at multiples of their size may need more than the span to cover it.
      sizes.push_back(stage_.plan->directed ? rung(heights[leaders.empty() ? axis : leaders[axis]])
                                            : std::min(rung(heights[axis]), span(axis)));
    }
    return sizes;
  }

  [[nodiscard]] double seconds(const std::vector<int>& heights) const { return cost_.estimate(sizes(heights)).seconds; }

  // Returns false if the tile is the whole stage already.
  bool grow(std::vector<int>& heights) const {
    std::optional<std::pair<double, int>> best;
    for (int axis = 0; axis < stage_.tiled; ++axis) {
      if (heights[axis] >= top(axis)) continue;
      std::vector<int> larger = heights;
      larger[axis] = std::min(larger[axis] + 2, top(axis));
      best = std::min(best.value_or(std::pair{HUGE_VAL, axis}), std::pair{seconds(larger), axis});
    }
    if (best) ++heights[best->second];
    return best.has_value();
  }

  const StageSpace& stage_;
  TileCost cost_;
};

bool has_step(const StagePlan& stage, const std::string& step) { return std::ranges::count(stage.steps, step) > 0; }

bool fits(const TileChoice& choice, const StageSpace& stage) {
  return (choice.step.empty() || has_step(*stage.plan, choice.step)) &&
         (choice.sizes.size() == 1 || std::ssize(choice.sizes) == stage.tiled);
}

// The last that names a step of the stage, or else the last that fits it.
const TileChoice* chosen_option(const Tuning& tuning, const StageSpace& stage) {
  const TileChoice* chosen = nullptr;
  for (const TileChoice& choice : tuning.tiles) {
    if (fits(choice, stage) && (chosen == nullptr || chosen->step.empty() || !choice.step.empty())) chosen = &choice;
  }
  return chosen;
}

void check_options(const Problem& problem, const Tuning& tuning) {
  for (const TileChoice& choice : tuning.tiles) {
    if (!choice.step.empty()) require_step(problem.plan, choice.step, "--tile");
    const auto fitting = [&](const StageSpace& stage) { return fits(choice, stage); };
    if (problem.stages.empty() || std::ranges::any_of(problem.stages, fitting)) continue;
    std::vector<std::string> counts;
    for (const StageSpace& stage : problem.stages) {
      if (!choice.step.empty() && !has_step(*stage.plan, choice.step)) continue;
      counts.push_back(fmt::format("({}) has {}", stage.plan->steps.front(), stage.tiled));
    }
    throw UsageError(fmt::format("--tile gives {} sizes, one for each tiled axis, but {}", choice.sizes.size(),
                                 fmt::join(counts, ", ")));
  }
}

Sizes line_sizes(const Problem& problem, const StagePlan& stage) {
  Sizes sizes;
  for (const Expr& size : stage.default_sizes) {
    if (sizes.emplace_back(evaluate(size, problem.sizes)) >= 1) continue;
    throw RunError(fmt::format("the `tile` line of ({}) gives a size of {}; it must be at least 1", stage.steps.front(),
                               sizes.back()));
  }
  return sizes;
}

TileSizes choose(const Problem& problem, const StageSpace& stage, const Tuning& tuning, const Machine& machine) {
  if (const TileChoice* choice = chosen_option(tuning, stage)) {
    return {choice->sizes.size() == 1 ? Sizes(stage.tiled, choice->sizes[0]) : choice->sizes, "given by --tile"};
  }
  if (stage.pieces.empty()) return {Sizes(stage.tiled, 1), "no step runs at these sizes"};
  const bool order_matters = has_rounding_sums(problem.plan, *stage.plan);
  const SizeSearch search(stage, order_matters ? standard_machine(volume(stage.bounds)) : machine);
  if (tuning.volume) return {search.of_volume(*tuning.volume), "the cheapest shape near --volume"};
  if (!stage.plan->default_sizes.empty()) return {line_sizes(problem, *stage.plan), "given by the `tile` line"};
  return {search.cheapest(), order_matters ? "chosen from the problem's sizes alone, so that its sums never vary"
                                           : "the cheapest for these caches and threads"};
}

}  // namespace

Machine standard_machine(double points) {
  constexpr double points_per_thread = 1 << 28;  // About a tenth of a second, so tiles stay large on a few cores too.
  return {.threads = static_cast<int>(std::clamp(points / points_per_thread, 16.0, 1024.0))};
}

void require_step(const Plan& plan, const std::string& step, std::string_view option) {
  std::vector<std::string> steps;
  for (const StagePlan& stage : plan.stages) {
    if (has_step(stage, step)) return;
    steps.insert(steps.end(), stage.steps.begin(), stage.steps.end());
  }
  throw UsageError(fmt::format("{} names no step '{}'; the steps are: {}", option, step, fmt::join(steps, ", ")));
}

bool has_given_sizes(const StageSpace& stage, const Tuning& tuning) {
  return chosen_option(tuning, stage) != nullptr || (!tuning.volume && !stage.plan->default_sizes.empty());
}

std::vector<TileSizes> choose_tile_sizes(const Problem& problem, const Tuning& tuning, const Machine& machine,
                                         const FixedSizes& fixed) {
  check_options(problem, tuning);
  std::vector<TileSizes> all;
  all.reserve(problem.stages.size());
  for (int stage = 0; stage < std::ssize(problem.stages); ++stage)
    all.push_back(fixed.contains(stage) ? fixed.at(stage) : choose(problem, problem.stages[stage], tuning, machine));
  return all;
}

}  // namespace cnc
