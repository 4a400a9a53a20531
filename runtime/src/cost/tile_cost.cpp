#include "cost/tile_cost.hpp"

#include <cmath>

namespace cnc {
namespace {

// Nanoseconds. Only their ratios matter to the choice.
constexpr double per_tile = 3000;
constexpr double per_relation = 500;  // For each access that a tile must work out by propagation.
constexpr double per_scattered_cell = 8;
constexpr double mapped_rows = 512;  // Of a large array, that the processor keeps translated.
constexpr double per_plane = 50;
constexpr double per_row = 8;
constexpr double per_serial_step = 1.5;
constexpr double per_walking_step = 20;  // A body with a view of unknown size may well loop over a part of it.
constexpr double walked_cells = 16;
constexpr double per_vector_byte = 0.025;
constexpr double per_register_byte = 0.006;
constexpr double per_copied_byte = 0.1;
constexpr double per_strided_cell = 1.5;
constexpr double per_coarse_tile = 10000;
constexpr double per_library_step = 0.04;
constexpr double per_library_face_cell = 0.5;

// Rises smoothly from 0 to 1 as `bytes` outgrow a cache.
double overflow(double bytes, double cache) { return std::clamp((bytes / cache - 0.6) / 0.8, 0.0, 1.0); }

double length(const Box& box, int axis) { return static_cast<double>(extent(box, axis)); }

}  // namespace

TileCost::TileCost(const StageSpace& stage, const Machine& machine) : stage_(stage), machine_(machine) {
  const Relation& largest =
      *std::ranges::max_element(stage.pieces, {}, [](const Relation& piece) { return volume(piece.bounds().cells); });
  per_tile_ = per_tile;
  for (const BufferSpace& buffer : stage.buffers) {
    if (buffer.plan->planes == 0)
      per_tile_ += 4 * per_relation * static_cast<double>(buffer.reads.size() + buffer.writes.size());
  }
  centre_ = largest.bounds().cells;
  for (int axis = 0; axis < centre_.rank; ++axis) {
    steps_ *= length(centre_, axis);
    centre_.lo[axis] = centre_.hi[axis] = centre_.lo[axis] + extent(centre_, axis) / 2;
    if (Box narrower = centre_; largest.narrow(narrower)) centre_ = narrower;
  }
}

TileCost::BufferBytes TileCost::bytes(const BufferSpace& buffer, const Box& tile) const {
  const auto element = static_cast<double>(buffer.element_size);
  if (buffer.plan->planes > 0) {
    BufferBytes bytes{buffer.plan->planes * element, element};
    for (int axis = 0; axis < tile.rank; ++axis) {
      const double cells = length(tile, axis) + static_cast<double>(buffer.plan->halo[axis]);
      const auto shift = static_cast<double>(buffer.plan->turns() ? std::abs(buffer.plan->shift[axis]) : 0);
      bytes.unfolded *= cells;
      if (axis != stage_.plan->loops.front()) bytes.kept *= cells + shift;
    }
    return bytes;
  }
  Hull hull = written_cells(buffer.writes, tile);
  if (const Hull read = read_cells(buffer.reads, tile); read.any) hull.add(read.box);
  const double all = hull.any ? volume(hull.box) * element : 0;
  // An input is read where it lies, so a wide view of it costs what the body touches.
  if (stage_.plan->walks && buffer.writes.empty() && !buffer.inputs.empty() && !buffer.plan->gathers)
    return {std::min(all, volume(tile) * walked_cells * element), all};
  return {buffer.plan->overwrites < 0 ? all : 0, all};
}

// Where steps are few and independent, spreading light ones loses little, and keeping heavy ones together loses much.
double TileCost::unseen_nanoseconds() const {
  const StagePlan& plan = *stage_.plan;
  const auto is_free = [](const AxisPlan& axis) { return axis.kind == AxisPlan::Kind::tiled && !axis.carries; };
  if (combines_only(plan) || std::ranges::none_of(plan.axes, is_free)) return 0;
  return 1e9 * machine_.least_stage_seconds / steps_;
}

double TileCost::step_nanoseconds(double scratch) const {
  double widest = 1;
  for (const BufferSpace& buffer : stage_.buffers) widest = std::max(widest, static_cast<double>(buffer.element_size));
  const double beyond_second = overflow(scratch, machine_.second_cache);
  if (stage_.plan->register_blocked) {
    return per_register_byte * widest *
           (1 + 0.05 * overflow(scratch, 2 * machine_.second_cache) +
            0.3 * overflow(scratch, 32 * machine_.second_cache));
  }
  const double assumed = std::max(stage_.plan->walks ? per_walking_step : 0, unseen_nanoseconds());
  const double in_cache = per_vector_byte * widest * static_cast<double>(stage_.plan->steps.size());
  // The last cache is shared, and its size as reported may be the whole host's. Its two terms assume a usual share.
  const double stalls =
      in_cache * (0.15 * overflow(scratch, machine_.first_cache) + 0.5 * beyond_second +
                  overflow(scratch, 8 * machine_.second_cache) + 3 * overflow(scratch, 32 * machine_.second_cache));
  return std::max(stage_.plan->vectorised ? in_cache : per_serial_step, assumed) + stalls;
}

double TileCost::loop_nanoseconds(const Box& tile) const {
  const StagePlan& plan = *stage_.plan;
  if (plan.loops.empty()) return 0;
  double planes = plan.wave.empty() ? length(tile, plan.loops.front()) : 1;
  for (int axis = 0; axis < std::ssize(plan.wave); ++axis)
    planes += static_cast<double>(plan.wave[axis] * (extent(tile, axis) - 1));
  double rows = plan.loops.size() > 1 ? planes : 1;
  for (std::size_t loop = 1; loop + 1 < plan.loops.size(); ++loop) rows *= length(tile, plan.loops[loop]);
  if (plan.register_blocked) {
    // A block loads and stores its values once, and a column of blocks packs its operand once.
    const double plane = volume(tile) / planes;
    return 0.8 * plane + 0.4 * volume(tile) / length(tile, plan.loops.end()[-2]);
  }
  return (plan.wave.empty() ? 0 : planes * per_plane) + rows * per_row;
}

// A slanted plane meets each row of an output in one cell.
double TileCost::spill_nanoseconds(const BufferSpace& buffer, const Box& tile) const {
  const StagePlan& plan = *stage_.plan;
  const bool slanted = plan.wave[plan.loops.back()] != 0;
  const double rows = std::min(length(tile, plan.loops.front()), length(tile, plan.loops.back()));
  const double per_cell = slanted ? per_strided_cell + per_scattered_cell * overflow(rows, mapped_rows)
                                  : per_copied_byte * static_cast<double>(buffer.element_size);
  double cells = 0;
  for (const ArrayUse& use : buffer.outputs) {
    for (const Relation& relation : use.relations) cells = std::max(cells, volume(relation.bounds().cells));
  }
  return per_cell * volume(tile) * std::min(1.0, cells / volume(stage_.bounds));
}

double TileCost::copy_nanoseconds(const BufferSpace& buffer, const TileEstimate& estimate) const {
  const auto element = static_cast<double>(buffer.element_size);
  if (buffer.plan->planes == 0) {
    const double kept = bytes(buffer, estimate.tile).kept;
    if (!stage_.plan->register_blocked) return kept * per_copied_byte;
    // An input is read where it lies. Other operands are gathered first, and large ones leave the cache before use.
    return kept * per_copied_byte * (0.5 + (buffer.inputs.empty() ? overflow(kept, 2 * machine_.second_cache) : 0));
  }
  const int vector_axis = stage_.plan->loops.back();
  double total = spill_nanoseconds(buffer, estimate.tile);
  for (int axis = stage_.sequential; axis < estimate.tile.rank; ++axis) {
    const double face = volume(estimate.tile) / length(estimate.tile, axis) *
                        std::min(static_cast<double>(buffer.plan->halo[axis]), length(estimate.tile, axis));
    const bool contiguous = axis != vector_axis && stage_.plan->wave[vector_axis] == 0;
    const double inner_faces = 1 - 1 / static_cast<double>(estimate.counts[axis]);
    total += 2 * face * inner_faces * (element * per_copied_byte + (contiguous ? 0 : per_strided_cell));
  }
  return total;
}

// Tiles that wait for each other start one after another, and no number of threads shortens their longest chain.
double TileCost::elapsed(const TileEstimate& estimate, double total) const {
  double rounds = 1;
  double chain = 1;
  double widest = 1;
  for (int axis = 0; axis < stage_.sequential + stage_.tiled; ++axis) {
    const auto count = static_cast<double>(estimate.counts[axis]);
    if (axis < stage_.sequential) {
      rounds *= count;
      continue;
    }
    if (stage_.plan->axes[axis].carries) chain += count - 1;
    widest = std::max(widest, count);
  }
  const double workers = all_threads(machine_);
  const double tiles = estimate.tiles / rounds;
  const double busy = std::max(tiles / workers, std::min(tiles, 1.5 * chain));
  const double ramp = (1 - 1 / workers) * (chain > 1 ? 2 * std::min(workers, chain) : 1);
  const double pipeline = chain > 1 ? (machine_.ranks - 1) * widest / workers : 0;
  return total / tiles * std::min(tiles, busy + ramp + pipeline);
}

TileEstimate TileCost::estimate(const std::vector<Index>& sizes) const {
  TileEstimate estimate{.tile = stage_.bounds, .steps = steps_};
  Box& tile = estimate.tile;
  for (int axis = 0; axis < stage_.sequential + stage_.tiled; ++axis) {
    const Index size = axis < stage_.sequential ? 1 : sizes[axis - stage_.sequential];
    const Index span = extent(tile, axis);
    estimate.counts[axis] = ceil_div(span, size);
    estimate.tiles *= static_cast<double>(estimate.counts[axis]);
    if (size >= span) continue;
    tile.lo[axis] = std::clamp(centre_.lo[axis] - size / 2, tile.lo[axis], tile.hi[axis] - size + 1);
    tile.hi[axis] = tile.lo[axis] + size - 1;
    if (Box clipped = tile; stage_.clip(clipped)) tile = clipped;
  }

  if (std::ranges::count(stage_.plan->coarse.steps, false, &CoarsePlan::on_gpu) > 0) {
    // A library blocks for the caches itself, and passes over each face of its tile once.
    double faces = 0;
    for (int axis = stage_.sequential; axis < tile.rank; ++axis) faces += 1 / length(tile, axis);
    const double total = steps_ * (per_library_step + per_library_face_cell * faces) + per_coarse_tile * estimate.tiles;
    estimate.seconds = elapsed(estimate, total) * 1e-9;
    return estimate;
  }
  double nanoseconds = loop_nanoseconds(tile);
  for (const BufferSpace& buffer : stage_.buffers) {
    estimate.scratch += bytes(buffer, tile).kept;
    nanoseconds += copy_nanoseconds(buffer, estimate);
  }
  // Tiles at the border are only partly full, and cost something in between.
  const double full_tiles = std::min(steps_ / volume(tile), estimate.tiles);
  const double total = steps_ * step_nanoseconds(estimate.scratch) + nanoseconds * (full_tiles + estimate.tiles) / 2 +
                       per_tile_ * estimate.tiles;
  estimate.seconds = elapsed(estimate, total) * 1e-9;
  estimate.busy_share = total * 1e-9 / estimate.seconds / all_threads(machine_);
  return estimate;
}

}  // namespace cnc
