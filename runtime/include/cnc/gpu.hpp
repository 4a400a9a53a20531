// How a tile is cut again over a GPU's thread blocks, and what the runtime hands to their kernel.
//
// A tile runs as a sequence of *waves*. The points of one wave make a plane, and those of one statement in it do not
// depend on each other. A stage runs in one of two ways:
//   by waves   Each statement of each wave is one launch, and values live in device memory. Unless the wave is skewed,
//              those that are read a short way behind are folded to a few planes there.
//   by passes  All values that the tile reads back live in a few planes of shared memory, and one launch is a *pass* of
//              several waves. Blocks overlap and repeat some of each other's steps, so that none waits for another.
#pragma once

#include <array>

#include "cnc/stage.hpp"

namespace cnc::gpu {

constexpr int max_plane_axes = 4;
constexpr int max_folds = 8;
constexpr int block_threads = 256;

// The shared memory that a block may have: on every GPU, and on request on those of compute capability 8.6, 8.0 and
// 9.0. A stage has a kernel for each of these tiers in which it gains from the room.
constexpr std::array shared_tiers{48 << 10, 99 << 10, 163 << 10, 227 << 10};
constexpr int tiers = static_cast<int>(shared_tiers.size());

template <class T>
using Plane = std::array<T, max_plane_axes>;

// What the compiler found out about a stage.
struct Sweep {
  int statements = 0;
  int follower = -1;  // The axis that the wave stands in for. With none, a tile is one wave.
  int rank = 0;       // Of a plane.
  Plane<int> axes{};  // The other tiled axes.
  Plane<int> skew{};  // The wave is the follower, plus those axes that have a 1 here.

  int folds = 0;
  std::array<int, max_folds> folded{};  // Buffers.
  std::array<int, max_folds> element_sizes{};
  std::array<int, max_folds> planes{};     // In device memory, if a plane is loaded before it is computed.
  std::array<bool, max_folds> in_place{};  // One fewer will do if it is loaded afterwards.
  bool folds_all = false;                  // The tile reads back nothing else.
  int reach = 0;                           // How many waves back they are read,
  std::array<int, max_axes> halo{};        // and how far back along each of the stage's axes.
  Plane<int> creep{};  // The cells that a block loses with each wave, for want of its neighbours' values.
  Plane<int> lag{};    // The most that it loses between the statements of one wave.

  // Of one fold, in each direction: a face for each tiled axis, the rest of the tile, and the planes between passes.
  [[nodiscard]] constexpr int ports() const { return rank + 3; }
};

struct BlockShape {
  Plane<int> threads{};
  int run = 1;           // Consecutive points of one thread, along the plane's first axis.
  Plane<int> extent{};   // Of the points that a block covers.
  Plane<int> overlap{};  // How many of the first of those belong to other blocks.

  bool by_passes = false;
  int depth = 1;  // Waves in a pass.
  Plane<int> halo{};
  int planes = 0;
  int cells = 0;  // Of a plane with its halo, rounded up so that every plane is aligned.
  int shared_bytes = 0;
};

// A warp lies along the last axis, so that its accesses coalesce.
constexpr BlockShape wave_shape(const Sweep& sweep, int run) {
  BlockShape shape{.threads = {1, 1, 1, 1}, .run = sweep.rank > 1 ? run : 1};
  const int lanes = sweep.rank == 1 ? block_threads : sweep.rank == 2 ? 64 : 32;
  shape.threads[sweep.rank - 1] = lanes;
  if (sweep.rank > 1) shape.threads[sweep.rank - 2] = block_threads / lanes;
  shape.extent = shape.threads;
  shape.extent[0] *= shape.run;
  return shape;
}

constexpr BlockShape pass_shape(const Sweep& sweep, int run, int depth) {
  BlockShape shape = wave_shape(sweep, run);
  shape.by_passes = true;
  shape.depth = depth;
  shape.planes = sweep.reach > 0 ? sweep.reach + 1 : 2;  // One plane is stored while the next is loaded.
  Index cells = 1;
  for (int axis = 0; axis < sweep.rank; ++axis) {
    shape.overlap[axis] = (depth - 1) * sweep.creep[axis] + sweep.lag[axis];
    shape.halo[axis] = sweep.halo[sweep.axes[axis]];
    cells *= shape.extent[axis] + shape.halo[axis];
  }
  cells = ceil_div(cells, 64) * 64;
  Index bytes = 0;
  for (int fold = 0; fold < sweep.folds; ++fold) bytes += cells * shape.planes * sweep.element_sizes[fold];
  if (bytes > shared_tiers.back()) return {};
  shape.cells = static_cast<int>(cells);
  shape.shared_bytes = static_cast<int>(bytes);
  return shape;
}

// One for each tier. Beyond the first, one that does not run by passes says that the tier has no kernel of its own.
using BlockShapes = std::array<BlockShape, tiers>;

// By passes if they fit and do not repeat too much, with the pass that costs least for each step that counts.
constexpr BlockShapes block_shapes(const Sweep& sweep) {
  constexpr double per_moved_cell = 2;  // In steps.
  constexpr double per_block = 1024;
  constexpr double by_waves = 24;
  constexpr double least_gain = 1.5;  // Larger blocks leave a multiprocessor fewer threads with which to hide latency.
  constexpr int longest_run = 16;
  constexpr int deepest = 256;

  BlockShapes best{wave_shape(sweep, 4)};
  std::array<double, tiers> least{};
  least.fill(by_waves);
  for (int run = 1; run <= longest_run && sweep.folds_all; ++run) {
    for (int depth = 1; depth <= deepest; depth += 1 + depth / 8) {
      const BlockShape shape = pass_shape(sweep, run, depth);
      double owned = shape.by_passes ? 1 : 0;
      double computed = depth;
      for (int axis = 0; axis < sweep.rank; ++axis) {
        owned *= shape.extent[axis] > shape.overlap[axis] ? shape.extent[axis] - shape.overlap[axis] : 0;
        computed *= shape.extent[axis] - shape.overlap[axis] / 2.0;
      }
      if (owned == 0) break;
      const double cost = (per_block + computed + per_moved_cell * (shape.cells + owned)) / (owned * depth);
      int tier = 0;
      while (shape.shared_bytes > shared_tiers[tier]) ++tier;
      if (cost >= least[tier]) continue;
      least[tier] = cost;
      best[tier] = shape;
    }
  }
  for (int tier = 1, rival = 0; tier < tiers; ++tier) {
    if (least[tier] * least_gain <= least[rival]) {
      rival = tier;
    } else {
      best[tier] = {};
    }
  }
  return best;
}

// How many of the sweep's folds are made, in either kind of memory.
constexpr int count_folds(const Sweep& sweep, const BlockShape& shape) {
  return shape.by_passes || sweep.skew == Plane<int>{} ? sweep.folds : 0;
}

// Cells in device memory that the blocks copy into a fold's planes, or out of them. The cell at x of a wave is element
//   offset + (wave - first_wave) * wave_stride + stride . (x - lo).
struct Port {
  std::byte* data = nullptr;
  Index offset = 0;
  Index first_wave = 0;
  Index last_wave = -1;
  Index wave_stride = 0;
  Index follower_lo = 0;
  Index follower_hi = 0;
  Plane<Index> lo{};
  Plane<Index> hi{};
  Plane<Index> stride{};
};

// A bad index of a view, or what a body throws. It lies in the host's memory, where the host can look at it between any
// two tiles.
struct Fault {
  using Name = std::array<char, 128>;

  bool raised = false;
  Name step{};
  int variables = 0;
  Point tag{};
  bool is_thrown = false;  // If so, only the message follows.
  std::array<char, 256> message{};
  Name range{};
  int position = 0;
  Index index = 0;
  Index first = 0;
  Index last = 0;
  bool is_whole = true;  // If not, `value` is what the body gave, and `index` means nothing.
  double value = 0;
};

// A stage's kernel takes this, an array of Buffers (its own, then its terms'), an array of Ports (each fold's loads,
// then its stores) and the graph's parameters. Each array has one spare element, so that none is empty.
struct Launch {
  Box tile;
  Plane<Index> origin{};  // The first point that the first block owns.
  Plane<unsigned> blocks{};
  Index first_wave = 0;
  Index last_wave = 0;
  int statement = 0;  // If the stage runs by waves.
  Fault* fault = nullptr;
};

// What the kernel `cnc_copy` takes. The innermost loop comes first, and strides are in bytes.
struct Copy {
  struct Loop {
    Index count = 1;
    Index into_stride = 0;
    Index from_stride = 0;
  };

  std::byte* into = nullptr;
  const std::byte* from = nullptr;
  int word_size = 1;
  Index words = 0;
  int depth = 0;
  std::array<Loop, max_axes + 1> loops{};
};

// What the kernel `cnc_stageN_combine` takes. It adds partial values to others, or sets those to the identity.
struct Combination {
  int buffer = 0;
  bool resets = false;
  Copy cells;  // Each word is a whole value.
};

// As in cnc/reducing_row.hpp, a row is added up in chunks of so many terms, and each of those over so many lanes.
constexpr Index sum_lanes = 16;
constexpr Index sum_chunk = 128 * sum_lanes;

// What one thread adds up. Each level is a launch, and takes the sums of the level before.
enum class SumLevel { lanes, chunks, rows, cells };

// What the kernel `cnc_stageN_sums` takes, before the same buffers and parameters as the stage's own.
struct SumLaunch {
  Box tile;
  int buffer = 0;
  SumLevel level = SumLevel::cells;
  unsigned dealt = 0;  // A bit for each loop of the CPU's kernel of which a thread runs only one iteration.
  Box threads;      // Those iterations. Below the level of cells, the last axis numbers the lanes or chunks of a row.
  Index count = 0;  // Of threads.
};

}  // namespace cnc::gpu
