#include "cost/parallelism.hpp"

#include <map>

#include "cost/tile_cost.hpp"
#include "tiling/tile_samples.hpp"

namespace cnc {
namespace {

constexpr double most_listed = 200'000;  // Tiles and edges.
constexpr int draws_per_tile = 8;

double steps_in(const StageSpace& stage, const Box& box) {
  return combines_only(*stage.plan) ? 0
                                    : count_points(box, [&](Box& rest) { return stage.clip(rest); }, draws_per_tile);
}

// Along an axis that carries values, each tile waits for the one before.
Parallelism::Work estimate_stage(const Tiling& tiling, const StageSurvey& survey) {
  const StageSpace& stage = tiling.space();
  if (survey.samples.empty() || combines_only(*stage.plan)) return {};
  double tiles = 1;
  for (int axis = stage.sequential; axis < stage.sequential + stage.tiled; ++axis) {
    if (!stage.plan->axes[axis].carries) continue;
    for (const StageSurvey::Sample& sample : survey.samples)
      tiles += sample.work * static_cast<double>(extent(sample.round, axis) - 1);
  }
  const Box typical = TileCost(stage, {}).estimate(tiling.sizes()).tile;
  const double each = std::max(survey.points / survey.tiles, steps_in(stage, typical));
  return {survey.points, std::min(survey.rounds * tiles * each, survey.points)};
}

std::optional<Parallelism::Work> follow_edges(const TileGraph& graph) {
  const std::optional<std::vector<Tile>> tiles = ordered_tiles(graph, static_cast<std::size_t>(most_listed));
  if (!tiles) return std::nullopt;

  Parallelism::Work work;
  std::map<std::pair<int, Index>, double> ends;
  std::vector<Edge> edges;
  auto listed = static_cast<double>(tiles->size());
  for (const Tile& tile : *tiles) {
    graph.predecessors(tile, edges);
    listed += static_cast<double>(edges.size());
    if (listed > most_listed) return std::nullopt;
    double start = 0;
    for (const Edge& edge : edges) start = std::max(start, ends[{edge.tile.stage, edge.tile.number}]);
    const double steps = steps_in(graph.problem().stages[tile.stage], tile.box);
    ends[{tile.stage, tile.number}] = start + steps;
    work = {work.steps + steps, std::max(work.chain, start + steps)};
  }
  return work;
}

}  // namespace

Parallelism::Parallelism(const TileGraph& graph, const Survey& survey, bool in_phases) {
  double tiles = 0;
  for (int stage = 0; stage < graph.stages(); ++stage) {
    const Work own = stages.emplace_back(estimate_stage(graph.tiling(stage), survey.stages[stage]));
    all = {all.steps + own.steps, all.chain + own.chain};
    tiles += survey.stages[stage].tiles;
  }
  if (!in_phases && 4 * tiles <= most_listed) all = follow_edges(graph).value_or(all);
}

bool Parallelism::holds_up(int stage, double threads) const {
  constexpr double fewest_steps = 1e5;  // Fewer are over before threads have started.
  constexpr double least_share = 0.1;
  const Work& own = stages[stage];
  return own.ratio() < 0.9 * threads && own.chain >= std::max(fewest_steps, least_share * all.steps / threads);
}

}  // namespace cnc
