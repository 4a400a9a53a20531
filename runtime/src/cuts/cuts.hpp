// The cuts at which a run may pause, and go on with the same bits.
#pragma once

#include <string>

#include "cuts/parts.hpp"
#include "tiling/tile_graph.hpp"

namespace cnc {

class Cuts {
 public:
  // `rounding` has, for each of the plan's items, whether its partial values give other bits in other groups.
  Cuts(const TileGraph& graph, std::vector<bool> rounding);

  [[nodiscard]] const Parts& parts() const { return parts_; }

  // Why the run cannot pause in its main loop, if it cannot.
  [[nodiscard]] const std::optional<std::string>& obstacle() const { return obstacle_; }

  // The first leader that has rounds left, or -1.
  [[nodiscard]] int leader(const Cut& cut) const;

  // A later cut, about so many of that leader's rounds further on. After the last leader, it is the end.
  [[nodiscard]] Cut after(const Cut& cut, Index rounds) const;

  // At least so many rounds of the part, and more if its tiles must not be cut.
  [[nodiscard]] Index with_whole_tiles(int part, Index rounds) const {
    return needs_whole_tiles(part) ? at_tile_border(part, rounds, /*upwards=*/true) : rounds;
  }

  // Whether every reduction that is under way can be kept as its total so far.
  [[nodiscard]] bool keeps_sums(const Cut& cut) const { return spoiling_link(cut) == nullptr; }

  // The partial values that the part combines, if some have been made for totals that it has yet to give.
  [[nodiscard]] const Link* open_sum(int part, const Cut& cut) const;

 private:
  void hold_back_sums();
  [[nodiscard]] const Link* spoiling_link(const Cut& cut) const;
  [[nodiscard]] bool may_stay_open(const Link& link, const Cut& cut) const;
  [[nodiscard]] bool needs_whole_tiles(int part) const;
  [[nodiscard]] Index at_tile_border(int part, Index rounds, bool upwards) const;

  const TileGraph& graph_;
  std::vector<bool> rounding_;
  Parts parts_;
  std::optional<std::string> obstacle_;
};

}  // namespace cnc
