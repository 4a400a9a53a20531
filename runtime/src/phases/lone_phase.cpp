#include "phases/lone_phase.hpp"

namespace cnc {
namespace {

using Clock = std::chrono::steady_clock;

constexpr double usual_task_seconds = 40e-6;
constexpr double longest_lone_sample = 20e-6;
constexpr double seconds_per_copied_cell = 2e-9;
constexpr double noticeable_seconds = 0.05;
constexpr Index most_tasks_per_worker = 32;
constexpr double balancing_tiles = 6;  // For each worker.
constexpr Index row_unit = 64;         // Points. Threads that share a row then share few cache lines.
constexpr Index shortest_row = 1024;   // That is worth cutting off only for balance.

}  // namespace

// A sample may have waited for pages or for threads, so the pace falls at once and rises slowly.
void Pace::record(double seconds, double points) {
  constexpr double surely_light = 4e-9;
  const double per_point = seconds / points;
  unsampled_ = 0;
  if (known()) {
    per_point_ = std::min(per_point, 1.25 * per_point_);
    return;
  }
  per_point_ = samples_ == 0 ? per_point : std::min(per_point_, per_point);
  samples_ = per_point < surely_light || seconds < least_shared_seconds ? enough_samples : samples_ + 1;
}

Index LonePhases::wanted_tasks(const Phase& phase, const Pace& pace) const {
  const double seconds = pace.seconds(phase.points);
  // Ctrl-C is noticed between tasks, so even a lone thread cuts a phase that may be long.
  const bool may_delay_interrupt = runner_.is_interruptible() && (!pace.known() || seconds > noticeable_seconds);
  if ((crew_.size() == 1 && !may_delay_interrupt) || (pace.known() && seconds < least_shared_seconds)) return 1;
  // Sharing a short phase makes it look longer than it is, and so worth sharing again.
  if (pace.wants_sample() && pace.sampled() && seconds < longest_lone_sample) return 1;
  // Each worker would clear a copy of the range, and one would add them up.
  const StageTraits& stage = runner_.traits(phase.stage);
  if (!stage.rounds && pace.known() && seconds < stage.scattered_cells * seconds_per_copied_cell) return 1;
  const double workers = crew_.size();
  if (pace.known() && seconds < workers * least_shared_seconds / 2)
    return static_cast<Index>(2 * seconds / least_shared_seconds);
  const double each = std::max(seconds / workers / usual_task_seconds, pace.known() ? 1.0 : 8.0);
  return crew_.size() * static_cast<Index>(std::min<double>(each, most_tasks_per_worker));
}

LonePhases::Cuts LonePhases::cuts_for(const Phase& phase, Index wanted) const {
  const StageTraits& stage = runner_.traits(phase.stage);
  const Tiling& tiling = runner_.tiling(phase.stage);
  Cuts cuts{.parts = uniform_box(phase.box.rank, 0, 0)};
  // A thin part of such a tile would load more planes than it computes.
  const bool by_tiles = stage.whole_tiles ||
                        (stage.reuses_planes && volume(tiling.indices_of(phase.box)) >= balancing_tiles * crew_.size());
  for (const int axis : stage.parallel) {
    // A few even parts of an outer loop are better than more parts with shorter rows.
    if (cuts.tasks >= std::min<Index>(wanted, Index{4} * crew_.size())) break;
    const Index length = extent(phase.box, axis);
    Index most = ceil_div(wanted, cuts.tasks);
    cuts.unit[axis] = 1;
    if (by_tiles) {
      cuts.unit[axis] = tiling.size(axis);
    } else if (axis == tiling.space().plan->loops.back() && length >= row_unit * crew_.size() * 2) {
      cuts.unit[axis] = row_unit;
      const Index per_worker = std::max<Index>(length / crew_.size() / shortest_row, 1);
      if (phase.points > static_cast<double>(length)) most = std::min(most, per_worker * crew_.size());
    }
    const Index parts = std::min(most, ceil_div(length, cuts.unit[axis]));
    cuts.parts.hi[axis] = parts - 1;
    cuts.axes[axis] = parts > 1;
    cuts.tasks *= parts;
  }
  return cuts;
}

Box LonePhases::part(const Cuts& cuts, Index task) const {
  Box box = open_.box;
  const Tiling& tiling = runner_.tiling(open_.stage);
  for (int axis = box.rank - 1; axis >= 0; --axis) {
    if (!cuts.axes[axis]) continue;
    const Index parts = extent(cuts.parts, axis);
    const Index origin = tiling.origin(axis);
    box.lo[axis] = floor_div(box.lo[axis] - origin, cuts.unit[axis]);
    box.hi[axis] = floor_div(box.hi[axis] - origin, cuts.unit[axis]);
    box = slab(box, axis, task % parts, parts);
    box.lo[axis] = origin + box.lo[axis] * cuts.unit[axis];
    box.hi[axis] = origin + (box.hi[axis] + 1) * cuts.unit[axis] - 1;
    task /= parts;
  }
  return box;
}

// Tiles whose indices along two carrying axes have the same sum do not wait for each other.
void LonePhases::run_by_diagonals(const Phase& phase) {
  const Tiling& tiling = runner_.tiling(phase.stage);
  const int down = runner_.traits(phase.stage).carrying[0];
  const int across = runner_.traits(phase.stage).carrying[1];
  runner_.open(phase, AxisSet().set(down).set(across), open_);
  const Box indices = tiling.indices_of(phase.box);
  for (Index sum = indices.lo[down] + indices.lo[across]; sum <= indices.hi[down] + indices.hi[across]; ++sum) {
    const Index first = std::max(indices.lo[down], sum - indices.hi[across]);
    const Index last = std::min(indices.hi[down], sum - indices.lo[across]);
    crew_.run(last - first + 1, [&](int worker, Index task) {
      Box own = indices;
      own.lo[down] = own.hi[down] = first + task;
      own.lo[across] = own.hi[across] = sum - first - task;
      runner_.run(worker, open_, tiling.points_of(own));
    });
  }
  runner_.close(open_);
}

void LonePhases::run(const Phase& phase, Pace& pace) {
  const Index wanted = wanted_tasks(phase, pace);
  const bool timed = pace.wants_sample();
  pace.skip_sample();
  if (wanted == 1 && !timed) {
    runner_.open(phase, {}, open_);
    runner_.run(0, open_, phase.box);
    runner_.close(open_);
    return;
  }
  const Cuts cuts = wanted > 1 ? cuts_for(phase, wanted) : Cuts{};
  if (cuts.tasks < std::min<Index>(wanted, crew_.size()) && runner_.traits(phase.stage).carrying.size() > 1) {
    run_by_diagonals(phase);
    return;
  }

  runner_.open(phase, cuts.axes, open_);
  Clock::duration spent{};  // By the leader, as is the next.
  double tasks = 0;
  const auto run_task = [&](int worker, Index task) {
    const bool times = timed && worker == 0;
    const Clock::time_point start = times ? Clock::now() : Clock::time_point{};
    runner_.run(worker, open_, cuts.tasks == 1 ? phase.box : part(cuts, task));
    if (!times) return;
    spent += Clock::now() - start;
    ++tasks;
  };
  crew_.run(cuts.tasks, std::cref(run_task));
  runner_.close(open_);
  if (tasks > 0)
    pace.record(std::chrono::duration<double>(spent).count() * static_cast<double>(cuts.tasks) / tasks, phase.points);
}

}  // namespace cnc
