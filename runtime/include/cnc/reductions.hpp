// The operators of `reduce`, and how a tile and the runtime combine values with them.
#pragma once

#include <cmath>
#include <limits>
#include <type_traits>

#include "cnc/reducible.hpp"
#include "cnc/stage.hpp"
#include "cnc/unfused.hpp"

#ifdef __CUDACC__
#define CNC_OPERATION __host__ __device__ static
#define CNC_UNORDERED(a, b) ((a) != (a) || (b) != (b))  // nvcc loses a call of std::isunordered.
#else
#define CNC_OPERATION static
#define CNC_UNORDERED std::isunordered
#endif

namespace cnc {

template <class T>
struct Sum {
  using Value = T;
  CNC_OPERATION T identity() { return T{}; }
  CNC_OPERATION T combine(const T& a, const T& b) { return static_cast<T>(a + b); }
};

template <class T>
struct Product {
  using Value = T;
  CNC_OPERATION T identity() { return T(1); }
  CNC_OPERATION T combine(const T& a, const T& b) { return static_cast<T>(a * b); }
};

// Any NaN gives the same NaN, and -0 is below +0, so that the order never matters.
template <class T, bool Greatest>
struct Extreme {
  using Value = T;
  using Limits = std::numeric_limits<T>;

  CNC_OPERATION T identity() {
    if constexpr (Limits::has_infinity) {
      return Greatest ? -Limits::infinity() : Limits::infinity();
    } else {
      return Greatest ? Limits::lowest() : Limits::max();
    }
  }

  CNC_OPERATION T combine(const T& a, const T& b) {
    const T extreme = (Greatest ? a < b : b < a) ? b : a;
    if constexpr (std::is_floating_point_v<T>) {
      const T of_equals = (std::copysign(T{1}, a) < 0) == Greatest ? b : a;
      return CNC_UNORDERED(a, b) ? Limits::quiet_NaN() : a == b ? of_equals : extreme;
    } else {
      return extreme;
    }
  }
};

template <class T>
  requires(!has_sum<T>)
struct Sum<T> : MissingOperator<T> {};
template <class T>
  requires(!has_product<T>)
struct Product<T> : MissingOperator<T> {};
template <class T, bool Greatest>
  requires(!has_extremes<T>)
struct Extreme<T, Greatest> : MissingOperator<T> {};

template <class T>
using Minimum = Extreme<T, false>;
template <class T>
using Maximum = Extreme<T, true>;

template <class Operator>
[[gnu::always_inline]] inline void reduce_into(typename Operator::Value& total, const typename Operator::Value& value) {
  total = Operator::combine(total, value);
  keep_unfused(total);
}

template <class Operator, class T = typename Operator::Value>
constexpr Reducer reducer_of() {
  return {[](void* cells, Index count) {
            for (Index cell = 0; cell < count; ++cell) static_cast<T*>(cells)[cell] = Operator::identity();
          },
          [](void* into, Index into_stride, const void* from, Index from_stride, Index count) {
            for (Index cell = 0; cell < count; ++cell) {
              reduce_into<Operator>(static_cast<T*>(into)[cell * into_stride],
                                    static_cast<const T*>(from)[cell * from_stride]);
            }
          }};
}

}  // namespace cnc

#undef CNC_OPERATION
#undef CNC_UNORDERED
