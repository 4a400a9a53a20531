#include "tiling/tile_samples.hpp"

#include <cmath>
#include <map>

namespace cnc {
namespace {

// Multiples of the roots of primes fill a cube evenly, modulo 1.
constexpr std::array<double, max_axes> primes{2, 3, 5, 7, 11, 13, 17, 19, 23, 29};

double fraction_along(int axis, int draw, int draws) {
  return axis == 0 ? (draw + 0.5) / draws : std::fmod(0.5 + draw * std::sqrt(primes[axis - 1]), 1.0);
}

// Shrinks `box` to one point, and returns how many that stands for. Each coordinate is drawn from those that the
// earlier ones leave, so empty parts of the box cost nothing.
double draw_point(Box& box, int draw, int draws, const std::function<bool(Box&)>& shrink) {
  const Box all = box;
  double weight = 1.0 / draws;
  for (int axis = 0, drawn = 0; axis < box.rank; ++axis) {
    if (extent(all, axis) == 1) continue;
    const auto choices = static_cast<double>(extent(box, axis));
    const auto offset = static_cast<Index>(fraction_along(drawn++, draw, draws) * choices);
    box.hi[axis] = box.lo[axis] = std::min(box.lo[axis] + offset, box.hi[axis]);
    if (!shrink(box)) return 0;
    weight *= choices;
  }
  return weight;
}

}  // namespace

std::optional<std::vector<Tile>> ordered_tiles(const TileGraph& graph, std::size_t most) {
  std::vector<Tile> tiles;
  for (int stage = 0; stage < graph.stages(); ++stage) {
    const Tiling& tiling = graph.tiling(stage);
    Point index;
    for (bool found = tiling.first(index, tiling.indices()); found; found = tiling.next(index, tiling.indices())) {
      if (const std::optional<Tile> tile = graph.tile(stage, index)) tiles.push_back(*tile);
      if (tiles.size() > most) return std::nullopt;
    }
  }
  std::ranges::sort(tiles, [&](const Tile& a, const Tile& b) { return graph.before(a, b); });
  return tiles;
}

double count_points(const Box& within, const std::function<bool(Box&)>& clip, int draws) {
  double points = 0;
  for (int draw = 0; draw < draws; ++draw) {
    Box box = within;
    points += draw_point(box, draw, draws, clip);
  }
  return points;
}

std::vector<SampledTile> sample_tiles(const TileGraph& graph, int stage, const std::function<bool(Box&)>& clip,
                                      int count) {
  const Tiling& tiling = graph.tiling(stage);
  const auto shrink = [&](Box& indices) {
    Box points = tiling.points_of(indices);
    return clip(points) && intersect(indices, tiling.indices_of(points));
  };
  Box all = tiling.indices();
  if (tiling.space().pieces.empty() || !shrink(all)) return {};

  std::map<Index, double> weights;
  if (volume(all) <= count) {
    Point index = all.lo;
    do {
      if (Box one{all.rank, index, index}; shrink(one)) weights[tiling.number(index)] = 1;
    } while (advance(index, all));
  }
  for (int draw = 0; volume(all) > count && draw < count; ++draw) {
    Box rest = all;
    const double weight = draw_point(rest, draw, count, shrink);
    if (weight > 0) weights[tiling.number(rest.lo)] += weight;
  }

  std::vector<SampledTile> samples;
  for (const auto& [number, weight] : weights) {
    if (const std::optional<Tile> tile = graph.tile(stage, tiling.index(number))) samples.push_back({*tile, weight});
  }
  return samples;
}

}  // namespace cnc
