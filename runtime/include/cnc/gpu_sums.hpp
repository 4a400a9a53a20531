// Device code: the reductions of a tile, with the CPU's bits and without atomics.
//
// A step stores each value that it gives a reduction as a *term* of its own point. A generated `Sum` then walks the
// loops of the CPU's kernel, and adds the terms in the same order. It has
//   Operator, loops          as in cnc/reductions.hpp, and how many loops that kernel has
//   walk(p, buffers, walk)   those loops, each narrowed to what the thread has of it
#pragma once

#include "cnc/gpu_kernel.hpp"
#include "cnc/reductions.hpp"

namespace cnc::gpu {

// One thread's share of one level of a sum.
template <class Operator, int Loops>
class SumWalk {
 public:
  using Value = typename Operator::Value;

  __device__ __forceinline__ SumWalk(const SumLaunch& launch, Index thread) : launch_(launch) {
#pragma unroll
    for (int loop = innermost; loop >= 0; --loop) {
      const Index count = launch.threads.hi[loop] - launch.threads.lo[loop] + 1;
      own_[loop] = launch.threads.lo[loop] + thread % count;
      thread /= count;
    }
  }

  __device__ __forceinline__ const Box& tile() const { return launch_.tile; }

  // The bounds of one of the loops, for this thread.
  __device__ __forceinline__ Index first(int loop, Index of_all, Index stride) const {
    if (!is_dealt(loop)) return of_all;
    return own_[loop] >= of_all && (own_[loop] - of_all) % stride == 0 ? own_[loop] : own_[loop] + 1;
  }

  __device__ __forceinline__ Index last(int loop, Index of_all) const {
    if (loop == innermost && launch_.level != SumLevel::cells) return std::numeric_limits<Index>::min();
    return is_dealt(loop) && own_[loop] < of_all ? own_[loop] : of_all;
  }

  // All that one thread adds goes to the same cell.
  __device__ __forceinline__ void add(Value& cell, const Value& term) {
    cell_ = &cell;
    total_ = Operator::combine(total_, term);
  }

  // A row with a total of its own, as in cnc/reducing_row.hpp. Each level leaves a sum in the first of its terms.
  __device__ __forceinline__ void row(Index first, Index last, Index stride, const auto& term, const auto& cell) {
    if (first > last) return;
    const Index count = (last - first) / stride + 1;
    const Index in_lanes = count - count % sum_lanes;
    const Index own = own_[innermost];
    const auto nth = [&](Index number) -> Value& { return term(first + number * stride); };
    const auto sum = [&](Value total, Index from, Index end, Index step) {
      for (Index number = from; number < end; number += step) total = Operator::combine(total, nth(number));
      return total;
    };
    if (launch_.level == SumLevel::lanes) {
      const Index start = own / sum_lanes * sum_chunk;
      const Index from = start + own % sum_lanes;
      if (from < in_lanes) nth(from) = sum(Operator::identity(), from, least(start + sum_chunk, in_lanes), sum_lanes);
    } else if (launch_.level == SumLevel::chunks) {
      if (const Index start = own * sum_chunk; start < in_lanes) nth(start) = fold<1>(nth, start);
    } else if (launch_.level == SumLevel::rows) {
      nth(0) = sum(sum(Operator::identity(), 0, in_lanes, sum_chunk), in_lanes, count, 1);
    } else if (!is_dealt(innermost) || own == first) {
      add(cell(), nth(0));
    }
  }

  __device__ __forceinline__ void finish() const {
    if (cell_ != nullptr) *cell_ = total_;
  }

 private:
  static constexpr int innermost = Loops - 1;

  __device__ __forceinline__ bool is_dealt(int loop) const { return (launch_.dealt >> loop & 1U) != 0; }

  // The sum of every `Apart`-th lane from this one on. Lanes that are furthest apart meet first.
  template <Index Apart>
  __device__ __forceinline__ static Value fold(const auto& nth, Index lane) {
    if constexpr (Apart == sum_lanes) {
      return nth(lane);
    } else {
      return Operator::combine(fold<2 * Apart>(nth, lane), fold<2 * Apart>(nth, lane + Apart));
    }
  }

  const SumLaunch& launch_;
  Index own_[Loops];
  Value total_ = Operator::identity();
  Value* cell_ = nullptr;
};

template <class Sum>
__device__ __forceinline__ void add_terms(const SumLaunch& launch, const Buffer* buffers, const auto& parameters) {
  if (faults_raised != 0) return;  // Some terms may be missing.
  for_each_thread(launch.count, [&](Index thread) {
    SumWalk<typename Sum::Operator, Sum::loops> walk(launch, thread);
    Sum::walk(parameters, buffers, walk);
    walk.finish();
  });
}

template <class Operator>
__device__ __forceinline__ void combine_cells(const Combination& combination) {
  using Value = typename Operator::Value;
  if (faults_raised != 0) return;
  for_each_word<Value>(combination.cells, [&](Value& into, const Value& from) {
    into = combination.resets ? Operator::identity() : Operator::combine(into, from);
  });
}

}  // namespace cnc::gpu
