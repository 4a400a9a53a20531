// The stretch of a run between two cuts, and the values that must be kept at a cut.
#pragma once

#include <map>
#include <set>
#include <string>

#include "cuts/cuts.hpp"

namespace cnc {

// Values that a loop makes for a later one, and that are made again when that needs them. See cuts/replay.hpp.
struct History {
  int leader = -1;
  std::set<int> items;

  [[nodiscard]] bool holds(const Parts& parts, const Link& link) const {
    return items.contains(link.item) && parts[link.from].leader == leader && parts[link.to].leader != leader;
  }
};

struct Window {
  Cut from;
  Cut to;
  std::vector<Rounds> again;  // If not empty, for each part: rounds before `from` that run once more.

  [[nodiscard]] Rounds fresh(int part) const { return {from[part], to[part]}; }
  [[nodiscard]] bool repeats(int part) const { return !again.empty() && !again[part].empty(); }
};

// Cells that a later window may read.
struct Need {
  std::string item;
  Box indices;
};

// Those of values that are done at the cut. Steps before `replayed` will run again.
std::vector<Need> needs_at(const Parts& parts, const Cut& cut, const History& history, const Cut& replayed);

using BytesByItem = std::map<int, double>;

// Estimated: what the window makes for later ones, over the links that `counts` accepts.
BytesByItem bytes_left(const Parts& parts, const Window& window, const std::function<bool(const Link&)>& counts);

// Estimated: the cells that it gives to each of the caller's outputs.
std::vector<double> bytes_given(const Parts& parts, const Window& window);

// Of all points, from 0 to 1.
double share_done(const Parts& parts, const Cut& cut);

double total_bytes(const BytesByItem& bytes);

}  // namespace cnc
