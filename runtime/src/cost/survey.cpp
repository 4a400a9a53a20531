#include "cost/survey.hpp"

#include <cmath>
#include <map>
#include <numeric>

#include "cost/tile_cost.hpp"
#include "tiling/tile_samples.hpp"

namespace cnc {
namespace {

constexpr int points_drawn = 128;
constexpr int few_draws = 4;
constexpr Index most_slabs = 32;
constexpr double most_listed_readers = 32;  // More are described by their box alone.

// Keeps only the points in the middle tile along an axis.
void keep_middle(const Tiling& tiling, int axis, Box& points) {
  Box indices = tiling.indices_of(points);
  indices.hi[axis] = indices.lo[axis] += extent(indices, axis) / 2;
  intersect(points, tiling.points_of(indices));
}

// Whether the tiles along each axis touch different cells of a relation, at one of its ends.
AxisFlags splitting_axes(const Tiling& tiling, const Relation& relation, Ends ends, Box Ends::* side) {
  AxisFlags splits{};
  const Box tiles = tiling.indices_of(ends.*side);
  for (int axis = 0; axis < tiles.rank; ++axis) {
    Ends middle = ends;
    keep_middle(tiling, axis, middle.*side);
    splits[axis] = !relation.narrow(middle.cells, middle.writer, middle.reader) ||
                   volume(middle.cells) < (extent(tiles, axis) > 2 ? 0.8 : 1) * volume(ends.cells);
  }
  return splits;
}

// How much of the box around them a flow's cells fill. A diagonal fills little.
double density(const Relation& flow, const Ends& ends) {
  const auto clip = [&](Box& cells) {
    Ends rest = ends;
    return flow.narrow(cells, rest.writer, rest.reader);
  };
  const double cells = count_points(ends.cells, clip, few_draws / 2);
  return cells > 0 ? cells / volume(ends.cells) : 0.5;
}

class StageSurveyor {
 public:
  StageSurveyor(const TileGraph& graph, int stage)
      : problem_(graph.problem()), tiling_(graph.tiling(stage)), space_(tiling_.space()) {}

  StageSurvey run(const std::vector<SampledTile>& tiles, const Machine& machine) {
    if (tiles.empty()) return {};
    estimate_seconds(machine);
    double work = 0;
    for (const auto& [tile, weight] : tiles) work += weight * volume(tile.box);
    for (const auto& [tile, weight] : tiles) {
      survey_.tiles += weight;
      survey_.samples.push_back(surroundings(tile, weight * volume(tile.box) / work));
    }
    for (int axis = 0; axis < tiling_.indices().rank; ++axis) {
      survey_.profiles.push_back(profile(axis));
      survey_.descends[axis] = descends(axis, tiles[tiles.size() / 2].tile);
      if (axis < space_.sequential) survey_.rounds *= static_cast<double>(extent(tiling_.indices(), axis));
    }
    for (const BufferSpace& buffer : space_.buffers) {
      for (const ArrayUse& use : buffer.inputs) add_array(use.array, use, buffer, &Ends::reader);
      for (const ArrayUse& use : buffer.outputs)
        add_array(static_cast<int>(problem_.plan.inputs.size()) + use.array, use, buffer, &Ends::writer);
    }
    return std::move(survey_);
  }

 private:
  [[nodiscard]] double points_in(const Box& box, int draws) const {
    return count_points(box, [&](Box& rest) { return space_.clip(rest); }, draws);
  }

  // A tile of one point costs only its scheduling.
  void estimate_seconds(Machine machine) {
    machine.threads = machine.ranks = 1;
    const TileCost cost(space_, machine);
    const TileEstimate chosen = cost.estimate(tiling_.sizes());
    const TileEstimate least = cost.estimate(std::vector<Index>(space_.tiled, 1));
    survey_.tile_seconds = std::min(least.seconds / least.tiles / volume(least.tile) * chosen.tiles, chosen.seconds);
    const double counted = points_in(space_.bounds, points_drawn);
    survey_.points = counted > 0 ? counted : chosen.steps;
    machine.second_cache = HUGE_VAL;
    const double stalls = std::max(chosen.seconds - TileCost(space_, machine).estimate(tiling_.sizes()).seconds, 0.0);
    survey_.stall_seconds = stalls * survey_.points / chosen.steps;
    survey_.step_seconds =
        std::max(chosen.seconds - stalls - survey_.tile_seconds, 0.0) * survey_.points / chosen.steps;
    survey_.scratch_bytes = chosen.scratch;
  }

  // The tiles that may differ from this one along the axes from `first` up to `end`.
  [[nodiscard]] Box tiles_around(const Tile& tile, int first, int end) const {
    Box indices{tiling_.indices().rank, tile.index, tile.index};
    for (int axis = first; axis < end; ++axis) {
      indices.lo[axis] = tiling_.indices().lo[axis];
      indices.hi[axis] = tiling_.indices().hi[axis];
    }
    if (Box points = tiling_.points_of(indices); space_.clip(points)) intersect(indices, tiling_.indices_of(points));
    return indices;
  }

  [[nodiscard]] StageSurvey::Sample surroundings(const Tile& tile, double work) const {
    const int axes = tiling_.indices().rank;
    StageSurvey::Sample sample{work, tiling_.indices(), tiles_around(tile, space_.sequential, axes)};
    for (int axis = 0; axis < axes; ++axis) {
      const Box line = tiles_around(tile, axis, axis + 1);
      sample.lines.lo[axis] = line.lo[axis];
      sample.lines.hi[axis] = line.hi[axis];
    }
    return sample;
  }

  // A slab's work is taken to be its thickness times the points of its middle slice.
  [[nodiscard]] std::vector<double> profile(int axis) const {
    const Box& all = tiling_.indices();
    const Index slabs = std::min(extent(all, axis), most_slabs);
    std::vector<double> work;
    for (Index slab = 0; slab < slabs; ++slab) {
      Box indices = all;
      indices.hi[axis] = indices.lo[axis] += (2 * slab + 1) * extent(all, axis) / (2 * slabs);
      Box points = tiling_.points_of(indices);
      const double thickness = space_.clip(points) ? static_cast<double>(extent(points, axis)) : 0;
      points.hi[axis] = points.lo[axis] += extent(points, axis) / 2;
      const double slice = thickness > 0 && space_.clip(points) ? points_in(points, few_draws) : 0;
      work.push_back(std::max(thickness * slice, 1.0));
    }
    const double total = std::accumulate(work.begin(), work.end(), 0.0);
    for (double& fraction : work) fraction /= total;
    return work;
  }

  // Stages that run opposite ways over the same values can then keep them on the same ranks.
  [[nodiscard]] bool descends(int axis, const Tile& tile) const {
    Box line = tile.box;
    line.lo[axis] = space_.bounds.lo[axis];
    line.hi[axis] = space_.bounds.hi[axis];
    if (!space_.clip(line)) return false;
    Box first = line;
    Box last = line;
    first.hi[axis] = last.lo[axis] = line.lo[axis] + extent(line, axis) / 2;
    for (const BufferSpace& buffer : space_.buffers) {
      const Hull from = written_cells(buffer.writes, first);
      const Hull to = written_cells(buffer.writes, last);
      if (!from.any || !to.any) continue;
      double rise = 0;
      for (const AffineRow& index : problem_.plan.items[buffer.plan->item].indices) {
        for (int cell = 0; cell < buffer.rank; ++cell)
          rise += static_cast<double>(index[cell]) * static_cast<double>(to.box.lo[cell] - from.box.lo[cell]);
      }
      if (rise != 0) return rise < 0;
    }
    return false;
  }

  void add_array(int number, const ArrayUse& use, const BufferSpace& buffer, Box Ends::* side) {
    const Relation& largest =
        *std::ranges::max_element(use.relations, {}, [](const Relation& each) { return volume(each.bounds().cells); });
    const Ends& ends = largest.bounds();
    const StageSurvey::Array array{number, volume(ends.cells) * static_cast<double>(buffer.element_size),
                                   tiling_.indices_of(ends.*side), splitting_axes(tiling_, largest, ends, side)};
    const auto known = std::ranges::find(survey_.arrays, number, &StageSurvey::Array::number);
    if (known == survey_.arrays.end()) {
      survey_.arrays.push_back(array);
    } else if (known->bytes < array.bytes) {
      *known = array;
    }
  }

  const Problem& problem_;
  const Tiling& tiling_;
  const StageSpace& space_;
  StageSurvey survey_;
};

class RouteSurveyor {
 public:
  RouteSurveyor(const TileGraph& graph, Route& route)
      : graph_(graph),
        route_(route),
        readers_(graph.tiling(route.to_stage)),
        buffer_(graph.problem().stages[route.from_stage].buffers[route.buffer]),
        element_(static_cast<double>(buffer_.element_size)) {}

  // Few of a stage's tiles may write to a channel, so each channel has samples of its own.
  void run(const std::vector<SampledTile>& stage_samples, int samples) {
    if (route_.from_stage == route_.to_stage) add_faces(stage_samples);
    for (const int channel : route_.channels) {
      const auto writes = [&](Box& points) { return clip_to_writers(channel, points); };
      if (general_flows(channel).empty()) continue;
      double read = 0;
      double distinct = 0;
      for (const auto& [tile, weight] : sample_tiles(graph_, route_.from_stage, writes, samples)) {
        const Reads reads = add_sample(tile, weight, channel);
        read += weight * reads.cells;
        distinct += weight * reads.distinct();
      }
      route_.shared = route_.shared || read > 1.5 * distinct;
    }
  }

 private:
  struct Reads {
    Hull hull;
    double cells = 0;  // Counted once for each tile that reads them.
    double density = 0;

    [[nodiscard]] double distinct() const { return hull.any ? density * volume(hull.box) : 0; }
  };

  [[nodiscard]] std::span<const Relation> general_flows(int index) const {
    const Channel& channel = graph_.problem().channels[index];
    return std::span(channel.flows)
        .first(route_.from_stage == route_.to_stage ? channel.general : channel.flows.size());
  }

  bool clip_to_writers(int channel, Box& points) const {
    Hull writers;
    for (const Relation& flow : general_flows(channel)) {
      Ends ends{flow.bounds().cells, points, flow.bounds().reader};
      if (flow.narrow(ends.cells, ends.writer, ends.reader)) writers.add(ends.writer);
    }
    if (writers.any) points = writers.box;
    return writers.any;
  }

  // Calls visit(reader) for each other tile that has points in the box.
  void for_each_reader(const Tile& writer, Box points, const auto& visit) const {
    if (!intersect(points, readers_.space().bounds)) return;
    const Box indices = readers_.indices_of(points);
    Point index = indices.lo;
    do {
      const std::optional<Tile> reader = graph_.tile(route_.to_stage, index);
      if (reader && (reader->stage != writer.stage || reader->number != writer.number)) visit(*reader);
    } while (advance(index, indices));
  }

  void add_faces(const std::vector<SampledTile>& samples) {
    std::map<Point, Route::Face> faces;
    for (const auto& [tile, weight] : samples) {
      std::map<Point, Hull> hulls;
      for (const int channel : route_.channels) {
        for (const std::vector<Index>& shift : graph_.problem().channels[channel].shifts) {
          for_each_reader(tile, shifted(tile.box, shift), [&, &tile = tile](const Tile& reader) {
            Point distance{};
            for (int axis = 0; axis < readers_.indices().rank; ++axis)
              distance[axis] = reader.index[axis] - tile.index[axis];
            if (Box cells = shifted(reader.box, shift, -1); intersect(cells, tile.box)) hulls[distance].add(cells);
          });
        }
      }
      for (const auto& [distance, hull] : hulls) {
        Route::Face& face = faces.try_emplace(distance, Route::Face{distance}).first->second;
        face.tiles += weight;
        face.bytes += weight * volume(hull.box) * element_;
      }
    }
    for (const auto& [distance, face] : faces) route_.faces.push_back(face);
  }

  // Those that are few go into `listed`, where the flows to one tile merge.
  Reads add_readers(const Tile& writer, int channel, std::map<Point, double>& listed, Route::Sample& sample) const {
    Reads reads;
    std::map<Point, Hull> own;
    double widest = 0;
    for (const Relation& flow : general_flows(channel)) {
      Ends ends{flow.bounds().cells, writer.box, flow.bounds().reader};
      if (!flow.narrow(ends.cells, ends.writer, ends.reader)) continue;
      const double filled = density(flow, ends);
      reads.density = std::max(reads.density, filled);
      const Box tiles = readers_.indices_of(ends.reader);
      if (volume(tiles) <= most_listed_readers) {
        for_each_reader(writer, ends.reader, [&](const Tile& reader) {
          Ends part{ends.cells, writer.box, reader.box};
          if (flow.narrow(part.cells, part.writer, part.reader)) own[reader.index].add(part.cells);
        });
        continue;
      }
      Route::Readers& readers = sample.readers.emplace_back(Route::Readers{
          tiles, filled * volume(ends.cells) * element_, splitting_axes(readers_, flow, ends, &Ends::reader)});
      double copies = 1;
      for (int axis = 0; axis < tiles.rank; ++axis) {
        readers.splits[axis] = readers.splits[axis] || extent(tiles, axis) <= 3;  // A tile and its halo.
        copies *= readers.splits[axis] ? 1 : static_cast<double>(extent(tiles, axis));
      }
      widest = std::max(widest, copies * filled * volume(ends.cells));
      reads.hull.add(ends.cells);
    }
    for (const auto& [index, cells] : own) {
      listed[index] += reads.density * volume(cells.box);
      reads.hull.add(cells.box);
      reads.cells += reads.density * volume(cells.box);
    }
    reads.cells += widest;
    return reads;
  }

  // Returns what `drawn_for` carries. A tile that writes to several channels may be drawn for each of them.
  Reads add_sample(const Tile& writer, double weight, int drawn_for) {
    Route::Sample sample{writer.index};
    std::map<Point, double> listed;
    Reads drawn;
    Hull all;
    double distinct = 0;
    int channels = 0;
    for (const int channel : route_.channels) {
      Box points = writer.box;
      if (channel != drawn_for && !clip_to_writers(channel, points)) continue;
      ++channels;
      const Reads reads = add_readers(writer, channel, listed, sample);
      if (reads.hull.any) all.add(reads.hull.box);
      distinct += reads.distinct();
      if (channel == drawn_for) drawn = reads;
    }
    if (!all.any) return drawn;
    for (const auto& [index, cells] : listed)
      sample.readers.push_back({{readers_.indices().rank, index, index}, cells * element_});
    sample.tiles = weight / channels;
    sample.bytes = std::min(distinct, volume(all.box)) * element_;
    if (const Hull written = written_cells(buffer_.writes, writer.box); written.any)
      route_.written_bytes += sample.tiles * volume(written.box) * element_;
    for (const Route::Readers& readers : sample.readers) route_.edges += sample.tiles * volume(readers.tiles);
    route_.samples.push_back(std::move(sample));
    return drawn;
  }

  const TileGraph& graph_;
  Route& route_;
  const Tiling& readers_;
  const BufferSpace& buffer_;
  double element_;
};

}  // namespace

Survey::Survey(const TileGraph& graph, const Machine& machine, int samples) {
  for (int stage = 0; stage < graph.stages(); ++stage) {
    const StageSpace& space = graph.problem().stages[stage];
    const std::vector<SampledTile> tiles =
        sample_tiles(graph, stage, [&](Box& box) { return space.clip(box); }, samples);
    stages.push_back(StageSurveyor(graph, stage).run(tiles, machine));

    std::map<std::pair<int, int>, std::vector<int>> channels;
    for (const int index : space.outgoing) {
      const ChannelPlan& channel = *graph.problem().channels[index].plan;
      channels[{channel.to_stage, channel.from_buffer}].push_back(index);
    }
    for (const auto& [ends, indices] : channels) {
      RouteSurveyor(graph, routes.emplace_back(Route{stage, ends.first, ends.second, indices})).run(tiles, samples);
    }
  }
}

}  // namespace cnc
