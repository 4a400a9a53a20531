// Runs a graph whose history does not fit, as an adjoint's does not, by making that history twice.
//
// The first sweep runs the loop that makes it, drops it, and keeps what crosses a few cuts. Each later window then runs
// that loop again from one of those cuts, together with the steps that read the result. The kept cuts take memory
// away from the history, so the windows of the first sweep get shorter as it goes on.
#pragma once

#include "cuts/window.hpp"

namespace cnc {

class Replay {
 public:
  struct Budget {
    double bytes = 0;        // For the history and the kept cuts.
    double round_bytes = 0;  // What a window takes for each round of the first sweep that it holds.
  };

  // The first loop that leaves more than `bytes` of some items to later ones, and those items.
  static History large_history(const Cuts& cuts, double bytes);

  // What that loop leaves in one of its rounds.
  static BytesByItem bytes_per_round(const Cuts& cuts, int leader);

  // Nothing if no choice of cuts fits.
  static std::optional<Replay> plan(const Cuts& cuts, const History& history, const Budget& budget);

  // `kept` begins where the first sweep does, and ends where it ends.
  Replay(const Cuts& cuts, History history, std::vector<Cut> kept, const Budget& budget);

  [[nodiscard]] const History& history() const { return history_; }
  [[nodiscard]] const std::vector<Cut>& kept() const { return kept_; }

  // The next window, unless it has nothing to do with the history. It may be over the budget if no other is possible.
  [[nodiscard]] std::optional<Window> window_from(const Cut& cut) const;

  // How far each part may yet have to run again.
  [[nodiscard]] Cut replayed_after(const Cut& cut) const;

  // Whether all windows from there on are within the budget.
  [[nodiscard]] bool fits_from(Cut cut) const;

 private:
  [[nodiscard]] Window with_repeats(const Cut& from, const Cut& to) const;
  [[nodiscard]] bool fits(const Window& window) const;

  const Cuts* cuts_;
  History history_;
  std::vector<Cut> kept_;
  std::vector<double> kept_bytes_;  // For each of those: what it and the earlier ones take.
  Budget budget_;
};

}  // namespace cnc
