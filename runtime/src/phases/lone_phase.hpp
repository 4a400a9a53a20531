// Runs a phase by itself, on as many workers as its measured cost is worth.
#pragma once

#include "phases/phase_runner.hpp"

namespace cnc {

// What a stage's points have been seen to cost. Bodies are opaque, so until then any might be heavy.
class Pace {
 public:
  explicit Pace(bool light) : samples_(light ? enough_samples : 0) {}

  [[nodiscard]] bool known() const { return samples_ >= enough_samples; }
  [[nodiscard]] bool sampled() const { return samples_ > 0; }
  [[nodiscard]] bool heavy() const { return known() && per_point_ > heavy_point; }
  [[nodiscard]] double seconds(double points) const { return per_point_ * points; }

  // Reading the clock would be much of a short phase's cost, so most go untimed.
  [[nodiscard]] bool wants_sample() const { return !known() || unsampled_ >= phases_per_sample; }
  void skip_sample() { ++unsampled_; }
  void record(double seconds, double points);

 private:
  static constexpr int enough_samples = 3;
  static constexpr Index phases_per_sample = 64;
  static constexpr double heavy_point = 100e-9;

  double per_point_ = 0.5e-9;
  int samples_;
  Index unsampled_ = 0;
};

// Sharing less work than this among threads costs more than it saves.
constexpr double least_shared_seconds = 3e-6;

class LonePhases {
 public:
  LonePhases(PhaseRunner& runner, Crew& crew) : runner_(runner), crew_(crew) {}

  void run(const Phase& phase, Pace& pace);

 private:
  // How many parts each axis is cut into, and the length that a part is a multiple of.
  struct Cuts {
    Box parts;
    Point unit{};
    AxisSet axes;
    Index tasks = 1;
  };

  [[nodiscard]] Index wanted_tasks(const Phase& phase, const Pace& pace) const;
  [[nodiscard]] Cuts cuts_for(const Phase& phase, Index wanted) const;
  [[nodiscard]] Box part(const Cuts& cuts, Index task) const;
  void run_by_diagonals(const Phase& phase);

  PhaseRunner& runner_;
  Crew& crew_;
  OpenPhase open_;
};

}  // namespace cnc
