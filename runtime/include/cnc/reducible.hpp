// Which types each `reduce` takes. Generated code asserts these on the item's own line.
#pragma once

#include <limits>

namespace cnc {

template <class T>
constexpr bool has_sum = requires(const T& a) {
  T{};
  static_cast<T>(a + a);
};

template <class T>
constexpr bool has_product = requires(const T& a) {
  T(1);
  static_cast<T>(a * a);
};

template <class T>
constexpr bool has_extremes =
    std::numeric_limits<T>::is_specialized && requires(const T& a, const T& b) { static_cast<bool>(a < b); };

// Stands in for an operator that a type lacks, so that no other error follows that assertion.
template <class T>
struct MissingOperator {
  using Value = T;
  static T identity() { __builtin_unreachable(); }
  static T combine(const T& a, const T& /*b*/) { return a; }
};

}  // namespace cnc
