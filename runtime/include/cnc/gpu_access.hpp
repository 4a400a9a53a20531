// Device code: how one instance of a step reaches its cells and its ranges.
#pragma once

#include <algorithm>
#include <array>
#include <utility>

#include "cnc/gpu.hpp"
#include "cnc/ranges.hpp"
#include "cnc/view_index.hpp"

extern __shared__ __align__(64) std::byte cnc_shared[];

namespace cnc {

constexpr Index least(Index first, auto... rest) { return std::min({first, static_cast<Index>(rest)...}); }
constexpr Index greatest(Index first, auto... rest) { return std::max({first, static_cast<Index>(rest)...}); }

}  // namespace cnc

namespace cnc::gpu {

// A buffer that has all of its cells in device memory.
template <class T>
struct Cells {
  const Buffer& buffer;

  __device__ __forceinline__ T& operator()(auto... cell) const {
    Index offset = 0;
    [[maybe_unused]] int axis = 0;
    ((offset += (cell - buffer.box.lo[axis]) * buffer.stride[axis], ++axis), ...);
    return reinterpret_cast<T*>(buffer.data)[offset];
  }

  // Whether the tile may read this cell here after making it.
  __device__ __forceinline__ bool wants(auto... cell) const {
    bool wanted = buffer.fed;
    [[maybe_unused]] int axis = 0;
    ((wanted = wanted && buffer.box.lo[axis] <= cell && cell <= buffer.box.hi[axis], ++axis), ...);
    return wanted;
  }
};

// A buffer that is folded to planes in device memory. Its box has one turn of them, which holds the current wave.
template <class T, int Follower>
struct WrappedCells {
  const Buffer& buffer;

  __device__ __forceinline__ T& operator()(auto... cell) const {
    const Index first = buffer.box.lo[Follower];
    const Index turn = (buffer.box.hi[Follower] - first + 1) * buffer.stride[Follower];
    return (&Cells<T>{buffer}(cell...))[Point{cell...}[Follower] < first ? turn : 0];
  }
};

// Where the planes of a stage that runs by passes lie in shared memory.
template <class Stage>
struct SharedPlanes {
  static constexpr int rank = Stage::sweep.rank;

  // The fold that a buffer is, or -1.
  static constexpr int fold_of(int buffer) {
    for (int fold = 0; fold < count_folds(Stage::sweep, Stage::shape); ++fold) {
      if (Stage::sweep.folded[fold] == buffer) return fold;
    }
    return -1;
  }

  static constexpr int first_byte(int fold) {
    int sizes = 0;
    for (int earlier = 0; earlier < fold; ++earlier) sizes += Stage::sweep.element_sizes[earlier];
    return sizes * Stage::shape.planes * Stage::shape.cells;
  }

  template <int Fold, class T>
  __device__ __forceinline__ static T* plane(int slot) {
    constexpr int first = first_byte(Fold);
    constexpr int cells = Stage::shape.cells;
    return reinterpret_cast<T*>(cnc_shared + first) + slot * cells;
  }

  // A position counts from the block's first point, and is negative in the halo.
  __device__ __forceinline__ static int index_of(const Plane<int>& position) {
    constexpr Plane<int> extent = Stage::shape.extent;
    constexpr Plane<int> halo = Stage::shape.halo;
    int index = 0;
#pragma unroll
    for (int axis = 0; axis < rank; ++axis) {
      index = index * (extent[axis] + halo[axis]) + position[axis] + halo[axis];
    }
    return index;
  }

  __device__ __forceinline__ static Plane<int> position_of(unsigned index) {
    constexpr Plane<int> extent = Stage::shape.extent;
    constexpr Plane<int> halo = Stage::shape.halo;
    Plane<int> position{};
#pragma unroll
    for (int axis = rank - 1; axis >= 0; --axis) {
      position[axis] = static_cast<int>(axis == 0 ? index : index % (extent[axis] + halo[axis])) - halo[axis];
      index /= extent[axis] + halo[axis];
    }
    return position;
  }
};

// One point of a block.
template <class Stage>
struct Site {
  Point x;
  Plane<int> position;
  int slot;  // Of its wave's plane.
  const Buffer* buffers;
  Fault* fault;

  template <int Number, class T>
  __device__ __forceinline__ auto buffer() const {
    constexpr int fold = SharedPlanes<Stage>::fold_of(Number);
    if constexpr (fold < 0) {
      return Cells<T>{buffers[Number]};
    } else if constexpr (!Stage::shape.by_passes) {
      return WrappedCells<T, Stage::sweep.follower>{buffers[Number]};
    } else {
      return [this](auto... cell) -> T& { return folded_cell<fold, T>(Point{cell...}); };
    }
  }

  // The cell is a constant distance behind the point, so little of this is left after compiling.
  template <int Fold, class T>
  __device__ __forceinline__ T& folded_cell(const Point& cell) const {
    constexpr Plane<int> axes = Stage::sweep.axes;
    constexpr Plane<int> skew = Stage::sweep.skew;
    constexpr int follower = Stage::sweep.follower;
    constexpr int rank = Stage::sweep.rank;
    constexpr int planes = Stage::shape.planes;
    int its_slot = slot - static_cast<int>(x[follower] - cell[follower]);
    Plane<int> its_position = position;
#pragma unroll
    for (int axis = 0; axis < rank; ++axis) {
      const auto behind = static_cast<int>(x[axes[axis]] - cell[axes[axis]]);
      its_position[axis] -= behind;
      its_slot -= skew[axis] * behind;
    }
    T* const plane = SharedPlanes<Stage>::template plane<Fold, T>(its_slot < 0 ? its_slot + planes : its_slot);
    return plane[SharedPlanes<Stage>::index_of(its_position)];
  }
};

// Who is to blame for a bad index of a view, or for what a body throws.
struct Instance {
  Fault* fault;
  const char* step;
  int variables;
  Point tag;
};

// After a fault the runtime loads the kernels anew, and so starts with 0 again.
static __device__ volatile int faults_raised = 0;

#ifdef __CUDACC__
// A barrier does not wait for a thread that has left. A trap, in contrast, would disable CUDA for the whole process.
[[noreturn]] __device__ __forceinline__ void exit_thread() {
  asm volatile("exit;" ::: "memory");
  __builtin_unreachable();
}
#endif

template <std::size_t Size>
__device__ __forceinline__ void copy_text(const char* text, std::array<char, Size>& into) {
  for (std::size_t at = 0; text[at] != '\0' && at + 1 < Size; ++at) into[at] = text[at];
}

// The first thread to fail tells the host, and every one that fails ends. cnc/gpu_kernel.hpp ends those that would read
// what they have not written.
[[noreturn]] __device__ __forceinline__ void fail(const Instance& instance, const auto& describe) {
  if (atomicExch(const_cast<int*>(&faults_raised), 1) != 0) exit_thread();
  Fault& fault = *instance.fault;
  copy_text(instance.step, fault.step);
  fault.variables = instance.variables;
  fault.tag = instance.tag;
  describe(fault);
  __threadfence_system();
  fault.raised = true;
  __threadfence_system();
  exit_thread();
}

template <class Given>
[[noreturn, gnu::noinline]] static __device__ void raise_fault(Instance instance, const char* range, int position,
                                                               Given given, Span span) {
  fail(instance, [&](Fault& fault) {
    copy_text(range, fault.range);
    fault.position = position;
    fault.is_whole = is_index(given);
    if (fault.is_whole) fault.index = static_cast<Index>(given);
    if constexpr (MayBeFractional<Given>) fault.value = static_cast<double>(given);
    fault.first = span.first;
    fault.last = span.last;
  });
}

// Stands in for a body's `throw` of a standard exception.
[[noreturn, gnu::noinline, maybe_unused]] static __device__ void raise_message(Instance instance, const char* message) {
  fail(instance, [&](Fault& fault) {
    fault.is_thrown = true;
    copy_text(message, fault.message);
  });
}

// As cnc::Range, for a device, on which nothing can be thrown.
template <std::size_t Rank, class Cell>
struct Range {
  const Instance& instance;
  const char* name;
  std::array<Span, Rank> spans;
  Cell cell;

  __device__ __forceinline__ Range(const Instance& blamed, const char* own_name, const Span (&own_spans)[Rank],
                                   Cell find)
      : instance(blamed), name(own_name), cell(find) {
    for (std::size_t position = 0; position < Rank; ++position) spans[position] = own_spans[position];
  }

  __device__ __forceinline__ decltype(auto) operator()(auto... indices) const {
    int position = 0;
    (check(position++, indices), ...);
    return cell(static_cast<Index>(indices)...);
  }

  __device__ __forceinline__ void check(int position, auto given) const {
    const Span span = spans[position];
    if (!is_index(given) || static_cast<Index>(given) < span.first || static_cast<Index>(given) > span.last)
      raise_fault(instance, name, Rank > 1 ? position : -1, given, span);
  }
};

}  // namespace cnc::gpu
