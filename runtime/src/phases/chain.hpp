// Runs successive phases together, a few rows of each at a time, so that they find each other's cells in the cache.
//
// Each phase has a lead axis, and lags behind earlier ones along it as far as their shared cells demand. The lead
// axis is cut into bands. A chain runs in three passes:
//  1. Each band runs the trapezoid of points that need nothing from another band.
//  2. The triangles that are left at the seams between bands run.
//  3. One worker runs what was put off: small phases that follow no lead axis, such as a scalar step or a border that
//     wraps round, and the points at both ends that depend on those.
#pragma once

#include <deque>

#include "model/machine.hpp"
#include "phases/lone_phase.hpp"

namespace cnc {

class Chain {
 public:
  Chain(PhaseRunner& runner, Crew& crew, const ArrayShapes& shapes, const Machine& machine,
        std::optional<Index> jitter);

  [[nodiscard]] bool empty() const { return length_ == 0; }
  [[nodiscard]] std::size_t length() const { return length_; }
  [[nodiscard]] std::size_t lagging_phases() const { return lagging_; }
  [[nodiscard]] const Phase& phase(std::size_t index) const { return links_[index].phase; }

  // Both return false, and change nothing, if the phase does not fit.
  bool add_lagging(const Phase& phase, double seconds);
  bool put_off(const Phase& phase, double seconds);

  void run();
  void clear();

 private:
  struct Lags {
    Index left = 0;  // A trapezoid stays so far from the start of its band, and so far from the end.
    Index right = 0;
    Index first = -unbounded;  // The points outside first..last are put off.
    Index last = unbounded;
  };

  struct Link {
    OpenPhase phase;
    int lead = -1;  // -1 if all of it is put off.
    Index grain = 1;
    Lags lags;

    // The nearest place at which the lead axis may be cut.
    [[nodiscard]] Index cut_below(Index place, const Tiling& tiling) const;
    [[nodiscard]] Index cut_above(Index place, const Tiling& tiling) const;
  };

  // What the chain's reads, or its writes, demand of later accesses to one slot. All are in cells.
  struct Demands {
    bool any = false;
    Index left = -unbounded;
    Index right = -unbounded;
    Index low = -unbounded;  // Accesses that were put off touch cells up to `low`, and from `high` on.
    Index high = unbounded;
  };

  struct Slot {
    int position = -1;         // Of the dimension that the lead axes follow.
    bool read_across = false;  // Some reads follow no lead axis, so the first two passes must not change it.
    Demands reads;
    Demands writes;
    Index nearest = unbounded;  // Lags of its cells, between which they should stay in the cache.
    Index furthest = -unbounded;
    bool listed = false;
  };

  // What decides whether a longer chain is better.
  struct Load {
    Index margin = 0;  // The widest seam.
    Index edge = 0;    // The most points put off at either end.
    double window_bytes = 0;
    double distinct_bytes = 0;  // For each point of the lead axis, as is the next.
    double touched_bytes = 0;
    double seconds = 0;
    double longest_phase = 0;
    double widest_row = 0;  // Points, for each point of the lead axis.
  };

  Link& next_link(const Phase& phase, int lead);
  Slot& slot_of(const Link& link, int buffer);
  [[nodiscard]] bool find_lags(Link& link);
  [[nodiscard]] Load load_with(const Link& link, double seconds);
  [[nodiscard]] bool worth_it(const Load& load) const;
  void record_lagging(const Link& link);
  void record_put_off(const Link& link, int buffer);

  [[nodiscard]] Index span() const { return range_.hi - range_.lo + 1; }
  [[nodiscard]] Index stride_of(const Load& load) const;
  [[nodiscard]] Index count_bands() const;
  void run_between(int worker, const Link& link, Index from, Index end);
  void run_band(int worker, Index band, Index bands);
  [[nodiscard]] Index seam(Index number, Index bands) const;

  PhaseRunner& runner_;
  Crew& crew_;
  const ArrayShapes& shapes_;
  Machine machine_;
  std::optional<Index> jitter_;
  std::deque<Link> links_;  // The first `length_` are in use.
  std::size_t length_ = 0;
  std::size_t lagging_ = 0;
  std::vector<Slot> slots_;
  std::vector<int> used_slots_;
  Interval range_{0, 0};    // Of the first phase's lead axis.
  bool cuts_rows_ = false;  // That is its innermost loop.
  Load load_;
};

}  // namespace cnc
