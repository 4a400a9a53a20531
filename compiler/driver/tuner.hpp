// A local search for the tile sizes and placements that run fastest.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "cnc/types.hpp"

namespace cncc::driver {

struct StageSetting {
  std::vector<cnc::Index> tile;    // One size for each tiled axis.
  std::vector<std::string> place;  // The same, as --place has them. Empty leaves it to the program.

  bool operator==(const StageSetting&) const = default;
};

using Setting = std::vector<StageSetting>;

class Tuner {
 public:
  struct Trials {
    std::function<std::optional<double>(const Setting&)> run;  // Seconds, or nothing if the run fails.
    std::function<bool()> may_continue;
    std::function<void(const Setting&, double seconds)> on_improvement;
  };

  // `seconds` is the time of the starting point. Placements are searched over at most `placed_axes` axes.
  Tuner(Setting start, double seconds, int placed_axes, Trials trials);

  // Returns whether it ended because no step helped, and not for lack of time.
  bool search();

  [[nodiscard]] const Setting& best() const { return best_; }
  [[nodiscard]] double best_seconds() const { return best_seconds_; }

 private:
  bool improves(const Setting& candidate);
  bool scale_while_it_helps(std::size_t stage, const std::vector<double>& factors);
  bool vary_tile(std::size_t stage, double factor);
  bool vary_placement(std::size_t stage);

  Setting best_;
  double best_seconds_;
  int placed_axes_;
  Trials trials_;
  std::vector<Setting> tried_;
  bool cut_short_ = false;
};

}  // namespace cncc::driver
