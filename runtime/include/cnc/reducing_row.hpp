// Runs a row of steps that all combine their values into the same places, in vectors.
#pragma once

#include <array>
#include <limits>
#include <type_traits>

#include "cnc/reductions.hpp"
#include "cnc/vector_row.hpp"

namespace cnc {

// The same on every processor, so that the bits of a sum are too.
constexpr Index total_lanes = 16;
constexpr Index no_lane = -1;

// What a row gathers for one place. Where the order of the values matters, each lane has a part of its own.
template <class Operator, class T = typename Operator::Value>
class Total {
 public:
  static constexpr bool has_lanes = true;

  [[gnu::always_inline]] void open_lanes() {
    for (T& part : parts_) part = Operator::identity();
  }

  [[gnu::always_inline]] void add(Index lane, const T& value) {
    reduce_into<Operator>(lane == no_lane ? total_ : parts_[lane], value);
  }

  [[gnu::always_inline]] void close_lanes() {
    fold<total_lanes / 2>();
    reduce_into<Operator>(total_, parts_[0]);
  }

  [[gnu::always_inline]] void combine_into(T& place) const { reduce_into<Operator>(place, total_); }

 private:
  template <Index Half>
  [[gnu::always_inline]] void fold() {
#pragma GCC unroll 1
    for (Index lane = 0; lane < Half; ++lane) reduce_into<Operator>(parts_[lane], parts_[lane + Half]);
    if constexpr (Half > 1) fold<Half / 2>();
  }

  std::array<T, total_lanes> parts_;
  T total_ = Operator::identity();
};

namespace detail {

struct WithoutLanes {
  static constexpr bool has_lanes = false;

  void open_lanes() {}
  void close_lanes() {}
};

}  // namespace detail

// The C++ compiler may regroup integers by itself.
template <class Operator, class T>
  requires std::is_integral_v<T>
class Total<Operator, T> : public detail::WithoutLanes {
 public:
  [[gnu::always_inline]] void add(Index /*lane*/, T value) { total_ = Operator::combine(total_, value); }
  [[gnu::always_inline]] void combine_into(T& place) const { place = Operator::combine(place, total_); }

 private:
  T total_ = Operator::identity();
};

// The extreme of floating-point numbers is that of integer keys in the same order, in which a NaN beats all others.
template <class T, bool Greatest>
  requires std::is_same_v<T, float> || std::is_same_v<T, double>
class Total<Extreme<T, Greatest>, T> : public detail::WithoutLanes {
 public:
  [[gnu::always_inline]] void add(Index /*lane*/, T value) {
    const Key bits = __builtin_bit_cast(Key, value);
    const Key is_nan = (infinity() - (bits & Limits::max())) >> Limits::digits;  // A branch would stop the vectoriser.
    const Key key = (nan & is_nan) | (flipped(bits) & ~is_nan);
    key_ = Extreme<Key, Greatest>::combine(key_, key);
  }

  [[gnu::always_inline]] void combine_into(T& place) const {
    place = Extreme<T, Greatest>::combine(place, __builtin_bit_cast(T, flipped(key_)));
  }

 private:
  using Key = detail::LaneNumber<sizeof(T)>;
  using Limits = std::numeric_limits<Key>;

  static constexpr Key nan = Greatest ? Limits::max() : Limits::min();

  static constexpr Key infinity() { return __builtin_bit_cast(Key, std::numeric_limits<T>::infinity()); }

  // Turns bits into a key, and back.
  [[gnu::always_inline]] static Key flipped(Key bits) { return bits ^ ((bits >> Limits::digits) & Limits::max()); }

  Key key_ = flipped(__builtin_bit_cast(Key, Extreme<T, Greatest>::identity()));
};

// Calls step(x, lane, true) for every `Stride`-th x of first..last. Which values meet in a lane depends only on their
// distance from `first`.
template <Index Stride, class... Totals>
[[gnu::always_inline]] inline void reducing_row(Index first, Index last, const auto& step, Totals&... totals) {
  Index x = first;
  if constexpr ((Totals::has_lanes || ...)) {
    constexpr Index group = total_lanes * Stride;
    constexpr Index most_groups = 128;  // A longer run of additions in one lane would drift.
    for (Index groups = (last - first + Stride) / group; groups > 0; groups -= most_groups) {
      (totals.open_lanes(), ...);
      for (const Index end = x + group * (groups < most_groups ? groups : most_groups); x < end; x += group) {
        CNC_LANES_IN_REGISTERS
        for (Index lane = 0; lane < total_lanes; ++lane) step(x + lane * Stride, lane, true);
      }
      (totals.close_lanes(), ...);
    }
#pragma GCC unroll 1
    for (; x <= last; x += Stride) step(x, no_lane, true);
  } else {
    CNC_INDEPENDENT
    for (; x <= last; x += Stride) step(x, no_lane, true);
  }
}

}  // namespace cnc
