#include "gpu/stage_cost.hpp"

#include <bit>
#include <cmath>

#include "gpu/device_sums.hpp"
#include "tiling/coarse_choice.hpp"

namespace cnc::gpu {
namespace {

// Seconds. They are reasoned from an H100's data sheet, and none has been measured.
constexpr double per_offloaded_tile = 1e-4;
constexpr double per_launch = 8e-6;
constexpr double per_wave = 3e-7;
constexpr double per_folded_byte = 4e-13;
constexpr double per_device_byte = 1e-12;
constexpr double per_serial_term = 2e-8;
constexpr double per_gpu_library_step = 4e-14;
constexpr double per_cpu_library_step = 1e-11;  // For each point in the box of a tile that is left to the CPU.

constexpr int deepest_tree = 16;  // Of partial values. Each level may hold a block.

}  // namespace

void StageCost::Footprint::hold(double bytes, int copies) {
  bytes += DeviceMemory::alignment;
  held += bytes;
  pipelined += copies * bytes;
  largest = std::max(largest, bytes);
}

void StageCost::add_block(Footprint& footprint, double bytes, bool loaded, bool stored) const {
  footprint.hold(bytes, loaded && stored ? copies_.updated : loaded ? copies_.loaded : copies_.stored);
  footprint.moved += (loaded ? bytes : 0) + (stored ? bytes : 0);
  footprint.handed_on += stored ? bytes : 0;
}

StageCost::StageCost(const Problem& problem, int stage, const LoadedStage& kernel, Copies copies,
                     const Machine& machine, double memory)
    : problem_(problem),
      stage_(problem.stages[stage]),
      kernel_(kernel),
      copies_(copies),
      typical_(stage_, machine),
      ranks_(machine.ranks),
      memory_(memory),
      boundary_bytes_(footprint(whole_stage()).moved) {}

// Tiles that begin at multiples of their size stay equal if that is a power of two.
StageCost::Sizes StageCost::whole_stage() const {
  Sizes sizes;
  for (int axis = 0; axis < stage_.tiled; ++axis) {
    const Index span = extent(stage_.bounds, stage_.sequential + axis);
    sizes.push_back(stage_.plan->directed ? static_cast<Index>(std::bit_ceil<std::uint64_t>(span)) : span);
  }
  const std::vector<int>& leaders = stage_.plan->coarse.size_leaders;
  for (std::size_t axis = 0; axis < leaders.size(); ++axis) sizes[axis] = sizes[leaders[axis]];
  return sizes;
}

StageCost::Footprint StageCost::coarse_footprint(const Box& tile) const {
  const std::vector<Index> bounds = coarse_bounds(problem_, stage_, tile);
  Footprint most;
  for (const CoarsePlan& step : stage_.plan->coarse.steps) {
    Footprint footprint;
    for (const CoarsePlan::Block& block : step.blocks) {
      const CoarsePlan::Cells& cells = block.source.item < 0 ? block.target : block.source;
      const double count = volume(block_cells(cells, problem_.sizes, bounds));
      add_block(footprint, count * static_cast<double>(problem_.element_sizes[cells.item]), block.source.item >= 0,
                block.target.item >= 0);
    }
    if (step.on_gpu && footprint.held > most.held) most = footprint;
  }
  return most;
}

// Its faces in both directions, what arrays and other buffers exchange with its inside, and its planes.
void StageCost::add_fold(int fold, const Box& tile, Footprint& footprint) const {
  const Sweep& sweep = kernel_.sweep;
  const int buffer = sweep.folded[fold];
  const BufferSpace& space = stage_.buffers[buffer];
  const auto size = static_cast<double>(space.element_size);
  const auto length = [&](int axis) { return static_cast<double>(extent(tile, axis)); };
  double padded = size;
  for (int axis = 0; axis < tile.rank; ++axis) padded *= length(axis) + sweep.halo[axis];
  for (int axis = stage_.sequential; axis < tile.rank; ++axis) {
    const bool cut = extent(tile, axis) < extent(stage_.bounds, axis) || axis == sweep.follower;
    const double face = padded / (length(axis) + sweep.halo[axis]) * sweep.halo[axis];
    for (const bool entering : {true, false}) add_block(footprint, face, entering, !entering);
    if (!cut) footprint.moved -= 2 * face;
  }

  bool in_place = sweep.in_place[fold];
  for (const bool entering : {true, false}) {
    Hull inside;
    const auto add = [&](const std::vector<Relation>& relations) {
      for (const Relation& relation : relations) {
        Box cells = relation.bounds().cells;
        bool in_last_face = false;
        for (int axis = 0; axis < tile.rank; ++axis)
          in_last_face =
              in_last_face || (!entering && cells.lo[axis] == stage_.bounds.hi[axis] && sweep.halo[axis] > 0);
        if (!in_last_face && intersect(cells, stage_.bounds)) inside.add(cells);
      }
    };
    for (const ArrayUse& use : entering ? space.inputs : space.outputs) add(use.relations);
    for (const int index : entering ? stage_.incoming : stage_.outgoing) {
      const ChannelPlan& ends = *problem_.channels[index].plan;
      const bool own = ends.from_stage == ends.to_stage && ends.from_buffer == ends.to_buffer;
      if (!own && (entering ? ends.to_buffer : ends.from_buffer) == buffer) add(problem_.channels[index].flows);
    }
    double bytes = size;
    for (int axis = 0; inside.any && axis < tile.rank; ++axis)
      bytes *= std::min(length(axis), static_cast<double>(extent(inside.box, axis)));
    if (inside.any) add_block(footprint, bytes, entering, !entering);
    in_place = in_place && !(entering && inside.any);
  }

  if (kernel_.shape.by_passes) {
    for (int pass = 0; pass < 2; ++pass)
      footprint.hold(volume(tile) / length(sweep.follower) * sweep.reach * size, copies_.scratch);
  } else {
    const double plane = padded / (length(sweep.follower) + sweep.halo[sweep.follower]);
    footprint.hold(plane * (sweep.planes[fold] - (in_place ? 1 : 0)), copies_.scratch);
  }
}

StageCost::Footprint StageCost::kernel_footprint(const Box& tile) const {
  const auto folded = std::span(kernel_.sweep.folded).first(count_folds(kernel_.sweep, kernel_.shape));
  Footprint footprint;
  for (int buffer = 0; buffer < std::ssize(stage_.buffers); ++buffer) {
    if (const auto fold = std::ranges::find(folded, buffer); fold != folded.end()) {
      add_fold(static_cast<int>(fold - folded.begin()), tile, footprint);
      continue;
    }
    const BufferSpace& space = stage_.buffers[buffer];
    Hull cells = space.plan->aligned ? Hull{tile, true} : written_cells(space.writes, tile);
    if (const Hull read = read_cells(space.reads, tile); read.any) cells.add(read.box);
    // A buffer that is written too is filled on the device, from blocks that are loaded beside it.
    const bool written = !space.writes.empty();
    if (!cells.any) continue;
    const double bytes = volume(cells.box) * static_cast<double>(space.element_size);
    add_block(footprint, bytes, !written, written);
    const ItemPlan& item = problem_.plan.items[space.plan->item];
    for (int level = 0; level < deepest_tree && item.order_matters && !written; ++level)
      footprint.hold(bytes, copies_.scratch);
  }
  for (const int buffer : kernel_.terms)
    footprint.hold(volume(tile) * static_cast<double>(stage_.buffers[buffer].element_size), copies_.scratch);
  return footprint;
}

StageCost::Footprint StageCost::footprint(const Sizes& sizes) const {
  const Box& bounds = stage_.bounds;
  const Box centre = typical_.estimate(sizes).tile;
  Footprint most;
  for (unsigned corner = 0; corner <= 1U << bounds.rank; ++corner) {
    Box tile = bounds;
    for (int axis = 0; axis < stage_.sequential + stage_.tiled; ++axis) {
      const Index size = axis < stage_.sequential ? 1 : std::min(sizes[axis - stage_.sequential], extent(bounds, axis));
      const Index last_start = bounds.hi[axis] - size + 1;
      if ((corner >> axis & 1U) != 0) tile.lo[axis] = last_start;
      if (corner >> bounds.rank != 0) tile.lo[axis] = std::min(centre.lo[axis], last_start);
      tile.hi[axis] = tile.lo[axis] + size - 1;
    }
    const Footprint footprint = kernel_.name == nullptr ? coarse_footprint(tile) : kernel_footprint(tile);
    if (footprint.held > most.held) most = footprint;
  }
  most.hold(most.largest, copies_.loaded);  // A block is gathered, or handed on, by way of one more.
  return most;
}

// One thread takes all the terms of a cell, except for those that it gets as the total of a row.
double StageCost::summing_seconds(const Box& tile) const {
  double seconds = 0;
  for (const SumKernel& sum : kernel_.sums) {
    const auto cells = static_cast<double>(plan_sum_launch(*stage_.plan, tile, sum, SumLevel::cells).count);
    const auto row = static_cast<double>(sum.has_rows ? extent(tile, stage_.plan->loops.back()) : 1);
    const double in_turn = volume(tile) / cells / row + row / sum_chunk + std::min<double>(row, sum_chunk) / sum_lanes;
    seconds += (sum.has_rows ? 5 : 2) * per_launch + in_turn * per_serial_term +
               2 * volume(tile) * static_cast<double>(stage_.buffers[sum.buffer].element_size) * per_device_byte;
  }
  return seconds;
}

double StageCost::computing_seconds(const TileEstimate& estimate, double moved) const {
  const Box& tile = estimate.tile;
  const double overheads = estimate.tiles * (per_offloaded_tile + moved * per_device_byte);
  if (kernel_.name == nullptr) {
    // Where the CPU has steps that the GPU lacks, they are taken to be one chain that all else waits for.
    const std::vector<CoarsePlan>& steps = stage_.plan->coarse.steps;
    const bool shared = 2 * std::ranges::count(steps, true, &CoarsePlan::on_gpu) < std::ssize(steps);
    const auto chain = static_cast<double>(shared ? *std::ranges::max_element(estimate.counts) : 0);
    return overheads + estimate.steps * per_gpu_library_step + chain * volume(tile) * per_cpu_library_step;
  }

  const Sweep& sweep = kernel_.sweep;
  double waves = sweep.follower < 0 ? 1 : static_cast<double>(extent(tile, sweep.follower));
  for (int axis = 0; axis < sweep.rank; ++axis)
    waves += static_cast<double>(sweep.skew[axis] * (extent(tile, sweep.axes[axis]) - 1));
  const double launches = kernel_.shape.by_passes ? std::ceil(waves / kernel_.shape.depth) : waves * sweep.statements;
  double step_bytes = 0;
  for (const BufferSpace& buffer : stage_.buffers) step_bytes += static_cast<double>(buffer.element_size);
  return overheads + estimate.tiles * (launches * per_launch + waves * per_wave + summing_seconds(tile)) +
         estimate.steps * step_bytes * (kernel_.shape.by_passes ? per_folded_byte : per_device_byte);
}

double StageCost::seconds(const Sizes& sizes) const {
  const TileEstimate estimate = typical_.estimate(sizes);
  const double moved = footprint(sizes).moved;
  const double computing = computing_seconds(estimate, moved);
  const bool stays_resident = boundary_bytes_ < memory_ * ranks_;
  const double moving = (stays_resident ? boundary_bytes_ : estimate.tiles * moved) * per_bus_byte;
  // Nothing hides the first load and the last store, nor the time until the last rank starts.
  const double ramp = moved * per_bus_byte + (ranks_ - 1) * computing / estimate.tiles;
  return std::max(computing, moving) / ranks_ + ramp;
}

// Halves the axis that costs least, again and again, and keeps the best sizes on the way.
StageCost::Sizes StageCost::choose(const std::optional<Sizes>& start) const {
  const std::vector<int>& leaders = stage_.plan->coarse.size_leaders;
  const auto leader = [&](int axis) { return leaders.empty() ? axis : leaders[axis]; };
  const auto excess = [&](const Sizes& sizes) { return std::max(footprint(sizes).pipelined / memory_, 1.0); };

  std::optional<std::pair<double, Sizes>> best;
  for (Sizes sizes = start.value_or(whole_stage());;) {
    if (excess(sizes) == 1) {
      if (start) return sizes;
      best = std::min(best.value_or(std::pair{HUGE_VAL, sizes}), std::pair{seconds(sizes), sizes});
    }
    std::optional<std::pair<double, Sizes>> next;
    for (int halved = 0; halved < stage_.tiled; ++halved) {
      Sizes smaller = sizes;
      for (int axis = 0; axis < stage_.tiled; ++axis) {
        if (leader(axis) == halved) smaller[axis] = ceil_div(smaller[axis], 2);
      }
      if (smaller == sizes) continue;
      next =
          std::min(next.value_or(std::pair{HUGE_VAL, smaller}), std::pair{seconds(smaller) * excess(smaller), smaller});
    }
    if (!next) return best ? best->second : sizes;
    sizes = next->second;
  }
}

}  // namespace cnc::gpu
