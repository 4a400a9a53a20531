// Lets GCC 12 vectorise `std::min({a, b, c})`, `std::max({a, b, c})` and `std::clamp`.
//
// The library's versions walk the list with pointers, which keeps it in memory. These give the same results, and win
// for numbers because they are more constrained.
#pragma once

#include <algorithm>
#include <initializer_list>
#include <type_traits>

#if defined(__GLIBCXX__) && !defined(__clang__) && !defined(__CUDACC__)
namespace std {

template <typename T>
  requires is_arithmetic_v<T>
[[gnu::always_inline]] constexpr T min(initializer_list<T> list) {
  T least = *list.begin();
  for (size_t at = 1; at < list.size(); ++at) least = list.begin()[at] < least ? T{list.begin()[at]} : least;
  return least;
}

template <typename T>
  requires is_arithmetic_v<T>
[[gnu::always_inline]] constexpr T max(initializer_list<T> list) {
  T greatest = *list.begin();
  for (size_t at = 1; at < list.size(); ++at) greatest = greatest < list.begin()[at] ? T{list.begin()[at]} : greatest;
  return greatest;
}

// The library's version chooses an address twice over, which keeps its arguments in memory too.
template <typename T>
  requires is_arithmetic_v<T>
[[gnu::always_inline]] constexpr const T& clamp(const T& value, const T& low, const T& high) {
  return *(value < low ? &low : high < value ? &high : &value);
}

}  // namespace std
#endif
