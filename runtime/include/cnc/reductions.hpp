// The operators of `reduce`, and how a tile and the runtime combine values with them.
#pragma once

#include <array>
#include <cmath>
#include <limits>
#include <type_traits>

#include "cnc/reducible.hpp"
#include "cnc/stage.hpp"
#include "cnc/unfused.hpp"

namespace cnc {

template <class T>
struct Sum {
  using Value = T;
  static T identity() { return T{}; }
  static T combine(const T& a, const T& b) { return static_cast<T>(a + b); }
};

template <class T>
struct Product {
  using Value = T;
  static T identity() { return T(1); }
  static T combine(const T& a, const T& b) { return static_cast<T>(a * b); }
};

// Any NaN gives the same NaN, and -0 is below +0, so that the order never matters.
template <class T, bool Greatest>
struct Extreme {
  using Value = T;
  using Limits = std::numeric_limits<T>;

  static T identity() {
    if constexpr (Limits::has_infinity) {
      return Greatest ? -Limits::infinity() : Limits::infinity();
    } else {
      return Greatest ? Limits::lowest() : Limits::max();
    }
  }

  static T combine(const T& a, const T& b) {
    const T extreme = (Greatest ? a < b : b < a) ? b : a;
    if constexpr (std::is_floating_point_v<T>) {
      const T of_equals = (std::copysign(T{1}, a) < 0) == Greatest ? b : a;
      return std::isunordered(a, b) ? Limits::quiet_NaN() : a == b ? of_equals : extreme;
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

// How many values a row gathers before they are combined.
constexpr Index gathered_values = 256;

// Combines over a fixed number of lanes, so that the bits do not depend on the machine's vectors.
template <class Operator, class T = typename Operator::Value>
T reduce_row(const T* values, Index count) {
  constexpr Index lanes = 16;
  T total = Operator::identity();
  Index next = 0;
  if (count >= lanes) {
    std::array<T, lanes> partial;
    partial.fill(total);
    for (; next + lanes <= count; next += lanes) {
#pragma GCC unroll 1
      for (Index lane = 0; lane < lanes; ++lane) reduce_into<Operator>(partial[lane], values[next + lane]);
    }
    for (const T& value : partial) reduce_into<Operator>(total, value);
  }
  for (; next < count; ++next) reduce_into<Operator>(total, values[next]);
  return total;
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
