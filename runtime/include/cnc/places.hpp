// Reductions that find where the least or the greatest value is:
//
//   cpp { #include <cnc/places.hpp> }
//   [cnc::Place<double, 2> peak] reduce cnc::highest from {};
//   (look : i, j) ... -> [peak] { peak = {height, {i, j}}; }
#pragma once

#include <array>
#include <cstdint>
#include <limits>

namespace cnc {

// A value and its indices. One that is made with no arguments is nowhere, and loses to any other.
template <class T, std::size_t Indices = 1>
struct Place {
  static constexpr std::int64_t nowhere = std::numeric_limits<std::int64_t>::max();

  T value{};
  std::array<std::int64_t, Indices> at{nowhere};

  [[nodiscard]] constexpr bool found() const { return at[0] != nowhere; }
};

namespace detail {

// A NaN beats any number, as in `reduce min` and `reduce max`. Of equals, the lowest indices win.
template <class Found>
constexpr Found winner(const Found& a, const Found& b, bool a_beats_b, bool b_beats_a) {
  if (!a.found() || !b.found()) return a.found() ? a : b;
  const bool a_is_nan = a.value != a.value;
  const bool b_is_nan = b.value != b.value;
  if (a_is_nan != b_is_nan) return a_is_nan ? a : b;
  return a_beats_b || (!b_beats_a && a.at < b.at) ? a : b;
}

}  // namespace detail

template <class T, std::size_t Indices>
constexpr Place<T, Indices> lowest(const Place<T, Indices>& a, const Place<T, Indices>& b) {
  return detail::winner(a, b, a.value < b.value, b.value < a.value);
}

template <class T, std::size_t Indices>
constexpr Place<T, Indices> highest(const Place<T, Indices>& a, const Place<T, Indices>& b) {
  return detail::winner(a, b, b.value < a.value, a.value < b.value);
}

}  // namespace cnc
