// Where a run in pieces stands. With the values that it keeps, this is all that it needs to go on.
#pragma once

#include <optional>

#include "cuts/progress.hpp"
#include "execution/execution.hpp"

namespace cnc {

struct Bookmark {
  // Of a graph with a `stop`.
  struct Segments {
    Index next = 0;             // The first value of the size that no segment has reached.
    std::optional<Index> held;  // The value at which the test held.
    Index rounds = 1;
    Execution::SumOrders sum_orders;
    bool sums_vary = false;
  };

  // Of a run with --memory that makes its history twice.
  struct Replayed {
    double memory = 0;
    std::vector<std::string> items;
    std::vector<Progress> cuts;
  };

  std::string next_round;          // For people.
  Progress progress;               // Of a graph without a `stop`.
  std::vector<std::string> items;  // Those of which a later piece may read old values.
  std::optional<Segments> segments;
  std::optional<Replayed> replayed;
  Index unstopped = 0;

  // Only the options that shape tiles are set. If the tiles decide no bits, they only tell which plan ran.
  Tuning tuning;
  bool keeps_tiles = false;
};

// The options with which a run goes on from there in the same plan.
inline Tuning resumed_tuning(const Bookmark& bookmark, Tuning tuning) {
  tuning.plan = bookmark.tuning.plan;
  if (!bookmark.keeps_tiles) return tuning;
  tuning.kept_tiles = bookmark.tuning.kept_tiles;
  tuning.align_tiles = bookmark.tuning.align_tiles;
  if (!bookmark.segments) return tuning;
  tuning.volume = bookmark.tuning.volume;
  tuning.tiles = bookmark.tuning.tiles;
  return tuning;
}

}  // namespace cnc
