// Runs several rows of a reduction side by side. Memory delivers more to a core that reads in several places at once,
// and what the rows share is loaded or stored once for all of them.
#pragma once

#include <array>
#include <type_traits>

#include "cnc/reducing_row.hpp"
#include "cnc/stage.hpp"

namespace cnc {

// Calls run(first row, count) for groups that cover first..last in order. The count is a constant.
[[gnu::always_inline]] inline void row_groups(Index first, Index last, const auto& run) {
  for (; first + rows_per_group - 1 <= last; first += rows_per_group)
    run(first, std::integral_constant<Index, rows_per_group>{});
  for (; first <= last; ++first) run(first, std::integral_constant<Index, 1>{});
}

template <Index Count>
[[gnu::always_inline]] inline void each_row(const auto& visit) {
#pragma GCC unroll 8
  for (Index member = 0; member < Count; ++member) visit(member);
}

// A total for each row of a group.
template <class Operator, Index Count>
struct Totals {
  static constexpr bool has_lanes = Total<Operator>::has_lanes;

  [[gnu::always_inline]] void open_lanes() {
    each_row<Count>([&](Index member) __attribute__((always_inline)) { of[member].open_lanes(); });
  }

  [[gnu::always_inline]] void close_lanes() {
    each_row<Count>([&](Index member) __attribute__((always_inline)) { of[member].close_lanes(); });
  }

  std::array<Total<Operator>, Count> of;
};

}  // namespace cnc
