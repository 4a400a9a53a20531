// CUDA's words for device code, as plain C++. It comes before a file of kernels.
#pragma once

#include <utility>

#include "thread_blocks.hpp"

#define __host__
#define __device__
#define __global__
#define __shared__
#define __grid_constant__
#define __forceinline__ inline
#define __launch_bounds__(threads)
#define __align__(bytes) __attribute__((aligned(bytes)))

#define threadIdx (test_device::state->thread)
#define blockIdx (test_device::state->block)
#define gridDim (test_device::state->grid)

alignas(64) std::byte cnc_shared[test_device::shared_capacity];

namespace test_device {

static const ThreadState* state = nullptr;

template <auto Function, class... Parameters>
constexpr Kernel describe(void (* /*function*/)(Parameters...)) {
  const auto run = [](void** arguments) {
    [&]<std::size_t... Number>(std::index_sequence<Number...>) {
      Function(*static_cast<Parameters*>(arguments[Number])...);
    }(std::index_sequence_for<Parameters...>{});
  };
  return {run, {sizeof(Parameters)...}, &state, cnc_shared};
}

}  // namespace test_device

#define EXPORT_KERNEL(name) \
  extern "C" [[gnu::visibility("default")]] const test_device::Kernel name##_kernel = test_device::describe<name>(name);

inline void __syncthreads() { test_device::state->barrier(true); }

inline int __syncthreads_count(int vote) {
  const bool* votes = test_device::state->barrier(vote != 0);
  int count = 0;
  for (unsigned thread = 0; thread < test_device::block_size; ++thread) count += votes[thread] ? 1 : 0;
  return count;
}

inline int __syncthreads_and(int vote) { return __syncthreads_count(vote) == test_device::block_size ? 1 : 0; }

// All warps of a block must call it together.
inline unsigned __ballot_sync(unsigned /*lanes*/, int vote) {
  const bool* votes = test_device::state->barrier(vote != 0);
  unsigned ballot = 0;
  for (unsigned lane = 0; lane < 32; ++lane) ballot |= unsigned{votes[threadIdx.x / 32 * 32 + lane]} << lane;
  return ballot;
}

inline int __ffs(int bits) { return __builtin_ffs(bits); }
inline int atomicExch(int* place, int value) { return std::exchange(*place, value); }
inline void __threadfence_system() {}

namespace cnc::gpu {

[[noreturn]] inline void exit_thread() {
  test_device::state->exit();
  __builtin_unreachable();
}

}  // namespace cnc::gpu
