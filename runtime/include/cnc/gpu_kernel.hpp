// Device code: what every generated CUDA file includes. It runs a stage's statements over one thread block.
//
// A generated `Stage` is for one tier of shared memory, and has
//   sweep, shape             as in cnc/gpu.hpp
//   lags, in_core            for each statement: how far it trails in a wave, and whether the core has points of it
//   Parameters, Folded       the graph's parameters, and a tuple of the folds' types
//   is_core(p, x)            a convex set of points, deep in the domain, at which most conditions are known
//   run<Statement, Core>     one instance, if there is one at the site
#pragma once

#include <cmath>
#include <complex>
#include <cstdint>
#include <initializer_list>
#include <limits>
#include <stdexcept>
#include <tuple>

#include "cnc/coarse.hpp"
#include "cnc/fallback.hpp"
#include "cnc/gpu_access.hpp"

#define CNC_DEVICE __host__ __device__

namespace cnc::gpu {

template <int Count, int Next = 0, class Visit>
__device__ __forceinline__ void for_each_constant(const Visit& visit) {
  if constexpr (Next < Count) {
    visit(std::integral_constant<int, Next>{});
    for_each_constant<Count, Next + 1>(visit);
  }
}

template <class Stage>
class ThreadBlock {
 public:
  using Parameters = typename Stage::Parameters;

  __device__ __forceinline__ ThreadBlock(const Launch& launch, const Buffer* buffers, const Port* ports,
                                         const Parameters& parameters)
      : launch_(launch), buffers_(buffers), ports_(ports), parameters_(parameters) {
    constexpr Sweep sweep = Stage::sweep;
    constexpr BlockShape shape = Stage::shape;
    unsigned block = blockIdx.x;
    unsigned thread = threadIdx.x;
#pragma unroll
    for (int axis = rank - 1; axis >= 0; --axis) {
      const Index number = axis == 0 ? block : block % launch.blocks[axis];
      block /= launch.blocks[axis];
      origin_[axis] = launch.origin[axis] + number * (shape.extent[axis] - shape.overlap[axis]) - shape.overlap[axis];
      thread_[axis] = static_cast<int>(thread % shape.threads[axis]) * (axis == 0 ? shape.run : 1);
      thread /= shape.threads[axis];
      first_[axis] = std::max(nearby(launch.tile.lo[sweep.axes[axis]] - origin_[axis]), 0);
      last_[axis] = std::min(nearby(launch.tile.hi[sweep.axes[axis]] - origin_[axis]), shape.extent[axis] - 1);
    }
  }

  __device__ __forceinline__ void run() const {
    if (__syncthreads_and(faults_raised == 0) == 0) return;  // An earlier launch may have left values unwritten.
    if constexpr (Stage::shape.by_passes) {
      run_pass();
    } else {
      for_each_constant<statements>([&](auto statement) {
        if (launch_.statement == statement) compute<statement, false>(launch_.first_wave, 0, first_);
      });
    }
  }

 private:
  static constexpr int rank = Stage::sweep.rank;
  static constexpr int statements = Stage::sweep.statements;
  static constexpr int folds = Stage::sweep.folds;
  static constexpr int ports = Stage::sweep.ports();
  static constexpr int planes = Stage::shape.planes;
  using PortSets = std::array<unsigned, max_folds>;

  // A distance in 32 bits, exact for all that lies near the block.
  __device__ __forceinline__ static int nearby(Index distance) {
    return static_cast<int>(std::clamp(distance, -(Index{1} << 20), Index{1} << 20));
  }

  __device__ __forceinline__ Point point(Index wave, const Plane<int>& position) const {
    constexpr Plane<int> axes = Stage::sweep.axes;
    constexpr Plane<int> skew = Stage::sweep.skew;
    constexpr int follower = Stage::sweep.follower;
    Point x = launch_.tile.lo;
#pragma unroll
    for (int axis = 0; axis < rank; ++axis) {
      x[axes[axis]] = origin_[axis] + position[axis];
      wave -= skew[axis] * x[axes[axis]];
    }
    if constexpr (follower >= 0) x[follower] = wave;
    return x;
  }

  // The loops keep every other axis within the tile, and so does an unskewed wave.
  __device__ __forceinline__ bool in_tile(const Point& x) const {
    constexpr int follower = Stage::sweep.follower;
    if constexpr (Stage::sweep.skew != Plane<int>{}) {
      return launch_.tile.lo[follower] <= x[follower] && x[follower] <= launch_.tile.hi[follower];
    } else {
      return true;
    }
  }

  // This thread's points of one statement, from the position `first` on.
  template <int Statement, bool Core>
  __device__ __forceinline__ void compute(Index wave, int slot, const Plane<int>& first) const {
    constexpr int run = Stage::shape.run;
#pragma unroll
    for (int axis = 1; axis < rank; ++axis) {
      if (thread_[axis] < first[axis] || thread_[axis] > last_[axis]) return;
    }
    const auto visit = [&](int row) {
      Plane<int> position = thread_;
      position[0] = row;
      const Site<Stage> site{point(wave, position), position, slot, buffers_, launch_.fault};
      if (Core || in_tile(site.x)) Stage::template run<Statement, Core>(parameters_, site);
    };
    const int first_row = std::max(first[0], thread_[0]);
    const int last_row = std::min(last_[0], thread_[0] + run - 1);
    if (Core && last_row - first_row == run - 1) {
#pragma unroll
      for (int row = 0; row < run; ++row) visit(thread_[0] + row);
    } else {
#pragma unroll 1
      for (int row = first_row; row <= last_row; ++row) visit(row);
    }
  }

  // The core is convex, so it holds the block's pass if it holds its corners. Each thread tries one.
  __device__ __forceinline__ bool in_core() const {
    Plane<int> position{};
#pragma unroll
    for (int axis = 0; axis < rank; ++axis)
      position[axis] = (threadIdx.x >> axis & 1) != 0 ? last_[axis] : first_[axis];
    const Point x = point((threadIdx.x >> rank & 1) != 0 ? launch_.last_wave : launch_.first_wave, position);
    return __syncthreads_and(in_tile(x) && Stage::is_core(parameters_, x)) != 0;
  }

  // The positions of a port that this block moves. It loads its halo too, and stores only what it owns.
  __device__ __forceinline__ bool clip(const Port& port, bool loading, Plane<int>& first, Plane<int>& last) const {
    constexpr BlockShape shape = Stage::shape;
    bool any = true;
#pragma unroll
    for (int axis = 0; axis < rank; ++axis) {
      const int lowest = loading ? -shape.halo[axis] : shape.overlap[axis];
      first[axis] = std::max(nearby(port.lo[axis] - origin_[axis]), lowest);
      last[axis] = std::min(nearby(port.hi[axis] - origin_[axis]), shape.extent[axis] - 1);
      any = any && first[axis] <= last[axis];
    }
    return any;
  }

  // For each fold, a bit for each port that meets this block. Each thread tries one port.
  __device__ __forceinline__ PortSets find_ports() const {
    PortSets sets{};
#pragma unroll
    for (int fold = 0; fold < folds; ++fold) {
      const int number = static_cast<int>(threadIdx.x % 32);
      const Port& port = ports_[2 * ports * fold + std::min(number, 2 * ports - 1)];
      Plane<int> first;
      Plane<int> last;
      const bool meets =
          number < 2 * ports && port.first_wave <= port.last_wave && clip(port, number < ports, first, last);
      sets[fold] = __ballot_sync(~0U, meets);
    }
    return sets;
  }

  template <int Fold, bool Loading>
  __device__ __forceinline__ void move(const Port& port, Index wave, int slot) const {
    using T = std::tuple_element_t<Fold, typename Stage::Folded>;
    constexpr Sweep sweep = Stage::sweep;
    constexpr int cells = Stage::shape.cells;
    constexpr int batch = std::min((cells + block_threads - 1) / block_threads, 6);  // Loads in flight at once.
    Plane<int> first;
    Plane<int> last;
    clip(port, Loading, first, last);
    Index start = port.offset + (wave - port.first_wave) * port.wave_stride;
#pragma unroll
    for (int axis = 0; axis < rank; ++axis) start += (origin_[axis] - port.lo[axis]) * port.stride[axis];
    const Index follower = point(wave, {})[sweep.follower];
    const int least_slant = nearby(follower - port.follower_hi);
    const int most_slant = nearby(follower - port.follower_lo);

    // The port's element for a cell of the plane, if it has one.
    const auto find = [&](int index, Index& element) {
      const Plane<int> position = SharedPlanes<Stage>::position_of(index);
      bool found = true;
      int slant = 0;
      element = start;
#pragma unroll
      for (int axis = 0; axis < rank; ++axis) {
        found = found && first[axis] <= position[axis] && position[axis] <= last[axis];
        slant += sweep.skew[axis] * position[axis];
        element += position[axis] * port.stride[axis];
      }
      return found && least_slant <= slant && slant <= most_slant;
    };
    T* const plane = SharedPlanes<Stage>::template plane<Fold, T>(slot);
    T* const outside = reinterpret_cast<T*>(port.data);
#pragma unroll 1
    for (int base = static_cast<int>(threadIdx.x); base < cells; base += batch * block_threads) {
      T values[batch];
      Index elements[batch];
      bool found[batch];
#pragma unroll
      for (int next = 0; next < batch; ++next) {
        const int index = base + next * block_threads;
        found[next] = find(index, elements[next]);
        if (found[next]) values[next] = Loading ? outside[elements[next]] : plane[index];
      }
#pragma unroll
      for (int next = 0; next < batch; ++next) {
        if (found[next]) (Loading ? plane[base + next * block_threads] : outside[elements[next]]) = values[next];
      }
    }
  }

  // Returns whether any port has this wave. All threads get the same answer.
  template <bool Loading>
  __device__ __forceinline__ bool move_plane(const PortSets& sets, Index wave, int slot) const {
    constexpr int first = Loading ? 0 : ports;
    bool moved = false;
    for_each_constant<folds>([&](auto fold) {
      for (unsigned left = sets[fold] >> first & ((1U << ports) - 1); left != 0; left &= left - 1) {
        const Port& port = ports_[2 * ports * fold + first + __ffs(static_cast<int>(left)) - 1];
        if (wave < port.first_wave || wave > port.last_wave) continue;
        move<fold, Loading>(port, wave, slot);
        moved = true;
      }
    });
    return moved;
  }

  // A step runs only where all that it reads is known to this block, which is less with each wave.
  template <int Statement>
  __device__ __forceinline__ void compute_plane(int waves_done, int slot, bool core) const {
    constexpr Plane<int> creep = Stage::sweep.creep;
    constexpr Plane<int> lag = Stage::lags[Statement];
    constexpr bool has_core = Stage::in_core[Statement];
    if (core && !has_core) return;
    const Index wave = launch_.first_wave + waves_done;
    Plane<int> first{};
#pragma unroll
    for (int axis = 0; axis < rank; ++axis) first[axis] = std::max(first_[axis], waves_done * creep[axis] + lag[axis]);

    if (!core) {
      compute<Statement, false>(wave, slot, first);
    } else if constexpr (planes > 3) {
      compute<Statement, true>(wave, slot, first);
    } else {
      // With constant slots the compiler sees that no write meets a read, and keeps shared reads in registers.
      for_each_constant<planes>([&](auto known) {
        if (slot == known) compute<Statement, true>(wave, known, first);
      });
    }
    if (__syncthreads_count(1) < block_threads) exit_thread();  // One has failed, and left its cells unwritten.
  }

  // A plane is loaded before it is computed, so a port may hold anything where the tile makes the cell itself.
  __device__ __forceinline__ void run_pass() const {
    constexpr int reach = Stage::sweep.reach;
    const PortSets sets = find_ports();
    const bool core = in_core();
    const auto last = static_cast<int>(launch_.last_wave - launch_.first_wave);
    int slot = 0;
#pragma unroll 1
    for (int step = -reach; step <= last; ++step, slot = slot + 1 == planes ? 0 : slot + 1) {
      if (move_plane<true>(sets, launch_.first_wave + step, slot)) __syncthreads();
      if (step >= 0) for_each_constant<statements>([&](auto statement) { compute_plane<statement>(step, slot, core); });
      move_plane<false>(sets, launch_.first_wave + step, slot);
    }
  }

  const Launch& launch_;
  const Buffer* buffers_;
  const Port* ports_;
  const Parameters& parameters_;
  Plane<Index> origin_{};  // The point at position 0.
  Plane<int> thread_{};    // This thread's first position.
  Plane<int> first_{};     // The positions that lie in the tile.
  Plane<int> last_{};
};

// The whole of a stage's kernel. It is empty in a tier that has no kernel of its own, and then costs nothing to
// compile.
template <template <int> class Stage, int Tier>
__device__ __forceinline__ void run_block(const Launch& launch, const Buffer* buffers, const Port* ports,
                                          const typename Stage<0>::Parameters& parameters) {
  if constexpr (Tier == 0 || Stage<Tier>::shape.by_passes)
    ThreadBlock<Stage<Tier>>(launch, buffers, ports, parameters).run();
}

// Visits 0..<count, however many threads the launch has.
__device__ __forceinline__ void for_each_thread(Index count, const auto& visit) {
  const Index all = Index{gridDim.x} * block_threads;
  for (Index thread = Index{blockIdx.x} * block_threads + threadIdx.x; thread < count; thread += all) visit(thread);
}

template <class Word>
__device__ __forceinline__ void for_each_word(const Copy& copy, const auto& visit) {
  for_each_thread(copy.words, [&](Index word) {
    Index into = 0;
    Index from = 0;
    auto rest = static_cast<std::uint64_t>(word);
    for (int level = 0; level < copy.depth; ++level) {
      const Copy::Loop& loop = copy.loops[level];
      const auto at = static_cast<Index>(rest % loop.count);
      rest /= loop.count;
      into += at * loop.into_stride;
      from += at * loop.from_stride;
    }
    visit(*reinterpret_cast<Word*>(copy.into + into), *reinterpret_cast<const Word*>(copy.from + from));
  });
}

template <class Word>
__device__ __forceinline__ void copy_words(const Copy& copy) {
  for_each_word<Word>(copy, [](Word& into, const Word& from) { into = from; });
}

}  // namespace cnc::gpu

extern "C" __global__ void cnc_copy(const __grid_constant__ cnc::gpu::Copy copy) {
  if (copy.word_size == 8) {
    cnc::gpu::copy_words<std::uint64_t>(copy);
  } else if (copy.word_size == 4) {
    cnc::gpu::copy_words<std::uint32_t>(copy);
  } else {
    cnc::gpu::copy_words<std::uint8_t>(copy);
  }
}
