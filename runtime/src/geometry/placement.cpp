#include "geometry/placement.hpp"

#include <fmt/format.h>

#include <numeric>

#include "geometry/tile_sizes.hpp"
#include "model/errors.hpp"

namespace cnc {
namespace {

using Kind = Distribution::Kind;

constexpr double message_bytes = 4096;     // What one edge between ranks costs, beside its values.
constexpr double waiting_factor = 4;       // For an axis along which ranks wait for each other.
constexpr double inner_axis_factor = 1.5;  // Shares of an outer axis are whole rows of the arrays.

// Largest first.
std::vector<int> prime_factors(int number) {
  std::vector<int> factors;
  for (int factor = 2; number > 1; ++factor) {
    for (; number % factor == 0; number /= factor) factors.push_back(factor);
  }
  std::ranges::reverse(factors);
  return factors;
}

class StagePlacer {
 public:
  StagePlacer(const TileGraph& graph, int stage, const Tuning& tuning, int ranks)
      : graph_(graph),
        stage_(stage),
        tiling_(graph.tiling(stage)),
        space_(tiling_.space()),
        tuning_(tuning),
        ranks_(ranks) {}

  Placement run() {
    shares_.resize(tiling_.indices().rank);
    const PlaceChoice* option = chosen_option();
    const bool one_word = option != nullptr && option->axes.size() == 1 && option->axes[0].kind != Kind::none;
    std::string reason = option != nullptr ? "given by --place" : "given by the `place` line";
    if (option != nullptr && !one_word) {
      const auto first = shares_.size() - option->axes.size();
      for (std::size_t axis = 0; axis < option->axes.size(); ++axis)
        shares_[first + axis].distribution = option->axes[axis];
    } else if (option == nullptr && !space_.plan->places.empty()) {
      follow_line();
    } else {
      choose_axes(one_word ? std::optional(option->axes[0]) : std::nullopt);
      reason = "the axes that the fewest values cross; cyclic where the work moves along one";
    }
    assign_grid();
    return {shares_, reason};
  }

  [[nodiscard]] bool fits(const PlaceChoice& choice) const {
    const auto entries = std::ssize(choice.axes);
    return (choice.step.empty() || std::ranges::count(space_.plan->steps, choice.step) > 0) &&
           ((entries == 1 && choice.axes[0].kind != Kind::none) ||
            (space_.tiled <= entries && entries <= space_.sequential + space_.tiled));
  }

 private:
  [[nodiscard]] const PlaceChoice* chosen_option() const {
    const PlaceChoice* chosen = nullptr;
    for (const PlaceChoice& choice : tuning_.places) {
      if (fits(choice) && (chosen == nullptr || chosen->step.empty() || !choice.step.empty())) chosen = &choice;
    }
    return chosen;
  }

  void follow_line() {
    for (std::size_t axis = 0; axis < shares_.size(); ++axis) {
      const PlacePlan& place = space_.plan->places[axis];
      shares_[axis].distribution = {place.kind, evaluate(place.run, graph_.problem().sizes)};
      if (shares_[axis].distribution.run >= 1) continue;
      throw RunError(fmt::format("the `place` line of ({}) gives cyclic({}); it must be at least 1",
                                 space_.plan->steps.front(), shares_[axis].distribution.run));
    }
  }

  // For each axis, the cost of cutting the stage across it once, up to a common factor.
  [[nodiscard]] std::vector<double> cut_costs() const {
    std::vector<double> costs(shares_.size(), 1);
    std::vector<Edge> edges;
    const std::optional<Tile> tile = typical_tile(graph_, stage_);
    if (tile) graph_.predecessors(*tile, edges);
    for (const Edge& edge : edges) {
      if (edge.tile.stage != stage_) continue;
      const int buffer = graph_.problem().channels[edge.channel].plan->to_buffer;
      const double bytes = volume(edge.cells) * static_cast<double>(space_.buffers[buffer].element_size);
      for (std::size_t axis = 0; axis < costs.size(); ++axis) {
        if (edge.tile.index[axis] != tile->index[axis]) costs[axis] += message_bytes + bytes;
      }
    }
    double factor = 1;
    for (int axis = space_.sequential; axis < std::ssize(costs); ++axis, factor *= inner_axis_factor) {
      costs[axis] *= factor * (space_.plan->axes[axis].carries ? waiting_factor : 1) /
                     static_cast<double>(extent(tiling_.indices(), axis));
    }
    return costs;
  }

  // Whether the points cover most of this axis at both ends of every other one.
  [[nodiscard]] bool steady(int axis) const {
    for (int other = 0; other < std::ssize(shares_); ++other) {
      for (const Index end : {tiling_.indices().lo[other], tiling_.indices().hi[other]}) {
        Box slice = tiling_.indices();
        slice.lo[other] = slice.hi[other] = end;
        Box points = tiling_.points_of(slice);
        if (other == axis || !space_.clip(points)) continue;
        if (10 * extent(points, axis) < 7 * extent(space_.bounds, axis)) return false;
      }
    }
    return true;
  }

  // Each factor of the rank count goes to the cheapest axis that has tiles enough, or else to the one with the most.
  void choose_axes(std::optional<Distribution> forced) {
    if (space_.tiled == 0 || ranks_ == 1) return;
    const std::vector<double> costs = cut_costs();
    const bool one_each = !tuning_.grid.empty();
    for (const int factor : one_each ? tuning_.grid : prime_factors(ranks_)) {
      const auto price = [&](int axis) {
        const Index spare = extent(tiling_.indices(), axis) / shares_[axis].parts;
        const bool taken = shares_[axis].distribution.kind != Kind::none;
        return std::tuple(one_each && taken, std::max<Index>(factor - spare, 0), costs[axis] * shares_[axis].parts);
      };
      int best = space_.sequential;
      for (int axis = best + 1; axis < std::ssize(shares_); ++axis) best = price(axis) < price(best) ? axis : best;
      shares_[best].parts *= factor;
      shares_[best].distribution = forced.value_or(Distribution{steady(best) ? Kind::block : Kind::cyclic, 1});
    }
  }

  void assign_grid() {
    std::vector<Share*> placed;
    for (Share& share : shares_) {
      if (share.distribution.kind != Kind::none) placed.push_back(&share);
    }
    if (placed.empty()) return;
    if (!tuning_.grid.empty()) {
      // Axes of the grid beyond the placed ones fold into the last.
      for (Share* share : placed) share->parts = 1;
      for (std::size_t axis = 0; axis < tuning_.grid.size(); ++axis) {
        placed[std::min(axis, placed.size() - 1)]->parts *= tuning_.grid[axis];
      }
    } else if (std::ranges::all_of(placed, [](const Share* share) { return share->parts == 1; })) {
      for (const int factor : prime_factors(ranks_))
        (*std::ranges::min_element(placed, {}, &Share::parts))->parts *= factor;
    }
    int stride = 1;
    for (auto share = placed.rbegin(); share != placed.rend(); ++share) {
      (*share)->rank_stride = stride;
      stride *= (*share)->parts;
    }
  }

  const TileGraph& graph_;
  int stage_;
  const Tiling& tiling_;
  const StageSpace& space_;
  const Tuning& tuning_;
  int ranks_;
  std::vector<Share> shares_;
};

void check_placement_options(const TileGraph& graph, const Tuning& tuning, int ranks) {
  const double grid_ranks = std::accumulate(tuning.grid.begin(), tuning.grid.end(), 1.0, std::multiplies{});
  if (!tuning.grid.empty() && grid_ranks != ranks) {
    throw UsageError(
        fmt::format("--grid {} has {} ranks, but the run has {}", fmt::join(tuning.grid, "x"), grid_ranks, ranks));
  }
  for (const PlaceChoice& choice : tuning.places) {
    if (!choice.step.empty()) require_step(graph.problem().plan, choice.step, "--place");
    bool fitted = graph.stages() == 0;
    for (int stage = 0; stage < graph.stages(); ++stage)
      fitted = fitted || StagePlacer(graph, stage, tuning, ranks).fits(choice);
    if (fitted) continue;
    throw UsageError(fmt::format("--place has {} entries, but no stage that it applies to has that many tiled axes",
                                 choice.axes.size()));
  }
}

}  // namespace

std::optional<Tile> typical_tile(const TileGraph& graph, int stage) {
  const Tiling& tiling = graph.tiling(stage);
  Box limit = tiling.indices();
  for (int axis = 0; axis < limit.rank; ++axis) {
    Box points = tiling.points_of(limit);
    if (!tiling.space().clip(points)) return std::nullopt;
    limit = tiling.indices_of(points);
    limit.lo[axis] = limit.hi[axis] = limit.lo[axis] + extent(limit, axis) / 2;
  }
  return graph.tile(stage, limit.lo);
}

std::vector<Placement> choose_placements(const TileGraph& graph, const Tuning& tuning, int ranks) {
  check_placement_options(graph, tuning, ranks);
  std::vector<Placement> placements;
  placements.reserve(graph.stages());
  for (int stage = 0; stage < graph.stages(); ++stage)
    placements.push_back(StagePlacer(graph, stage, tuning, ranks).run());
  return placements;
}

}  // namespace cnc
