#include "cost/plain_sizes.hpp"

#include <cmath>

#include "tiling/sum_order.hpp"

namespace cnc {
namespace {

constexpr double usual_points = 1 << 17;
constexpr double fewest_shared_points = 1 << 14;
constexpr double cost_of_walking = 64;                // A body that loops over a view, in plain steps.
constexpr double usual_summing_points = 1 << 15;      // A chain holds whole tiles of these stages in the cache.
constexpr double fewest_points_in_a_round = 1 << 12;  // A stage that runs once can afford smaller tiles.
constexpr double fewest_walking_points = 1 << 4;
constexpr double wanted_summing_tiles = 256;
constexpr double fewest_terms = 4;      // For each partial value, which costs two more passes over its cell.
constexpr double fewest_rows = 8;       // A loop that crosses rows takes several at once.
constexpr double streaming_row = 4096;  // Memory delivers narrow strips of columns at a fraction of its speed.
constexpr double wanted_register_tiles = 32;
constexpr double most_register_terms = 4096;
constexpr double wavefront_tiles = 16;
constexpr double cells_per_point = 8;  // Clearing and adding so many costs about as much as a step that scatters.
constexpr double most_copied_range = 1 << 22;
constexpr double fewest_scattering_tiles = 16;

AxisSet all_reduced_axes(const Plan& plan, const StageSpace& stage) {
  AxisSet reduced;
  for (const BufferPlan& buffer : stage.plan->buffers) {
    if (plan.items[buffer.item].reducer >= 0 && !buffer.writes.empty()) reduced |= reduced_axes(stage, buffer);
  }
  return reduced;
}

class Cutter {
 public:
  Cutter(const Plan& plan, const StageSpace& stage)
      : stage_(stage), order_(cutting_order(plan, stage)), reduced_(all_reduced_axes(plan, stage)) {
    // A piece's box leaves out the gaps between pieces, as between the two borders of a grid.
    const auto in_phase = [&](const Box& box) {
      double points = 1;
      for (int axis = stage.sequential; axis < box.rank; ++axis) points *= static_cast<double>(extent(box, axis));
      return points;
    };
    for (const Relation& piece : stage.pieces) points_ += in_phase(piece.bounds().cells);
    points_ = std::min(points_, in_phase(stage.bounds));
    for (int axis = 0; axis < stage.bounds.rank; ++axis) size_[axis] = extent(stage.bounds, axis);
  }

  [[nodiscard]] double points() const { return points_; }

  // Tiles that wait for each other on two axes run by diagonals, which must be long enough to share.
  void open_wavefront(double tiles) {
    const auto carries = [&](int axis) { return stage_.plan->axes[axis].carries; };
    if (std::ranges::count_if(order_, carries) < 2) return;
    for (const int axis : order_) {
      if (carries(axis)) shrink(axis, std::max(span(axis) / tiles, stage_.plan->walks ? 8.0 : 64.0));
    }
  }

  // Cuts the second loop of a deep nest until the planes that a stencil holds at a time fit the cache.
  void block_planes(double cache) {
    if (order_.size() < 3 || reduced_.any()) return;
    const int lead = order_[0];
    double bytes = 0;
    Index deepest = 1;
    for (const BufferSpace& buffer : stage_.buffers) {
      const auto reach = std::ranges::find(buffer.plan->reach, lead, &Reach::axis);
      if (reach == buffer.plan->reach.end()) continue;
      deepest = std::max(deepest, reach->most - reach->least + 1);
      bytes += static_cast<double>((reach->most - reach->least + 1) * buffer.element_size) * points_ / span(lead);
    }
    if (deepest == 1 || bytes <= cache || stage_.plan->axes[order_[1]].narrow) return;
    least_lead_ = 8.0 * static_cast<double>(deepest);  // A thinner tile would fetch too much of its neighbours.
    shrink(order_[1], std::max(span(order_[1]) * cache / bytes, least_lead_));
  }

  // The last three loops run over the terms, rows and columns of a block of registers.
  void fit_registers() {
    const std::vector<int>& loops = stage_.plan->loops;
    const int columns = loops.end()[-1];
    const int rows = loops.end()[-2];
    const auto tiles = [&] {
      double count = 1;
      for (const int axis : order_) count *= std::ceil(span(axis) / length(axis));
      return count;
    };
    const auto even = [&](int axis, double most, double unit) {
      shrink(axis, std::ceil(span(axis) / std::ceil(span(axis) / most) / unit) * unit);
    };
    even(columns, 512, 64);
    even(rows, 192, 6);
    for (const int axis : order_) {
      if (reduced_[axis]) even(axis, most_register_terms, 1);
      if (!reduced_[axis] && axis != rows && axis != columns) shrink(axis, span(axis) * tiles() / wanted_summing_tiles);
    }
    if (tiles() < wanted_register_tiles) even(rows, 96, 6);
    if (tiles() < wanted_register_tiles) even(columns, 256, 64);
    if (tiles() < wanted_register_tiles / 4) even(loops.end()[-3], 256, 1);
  }

  void cut_to(double target, double shortest_row = 1) {
    for (const int axis : order_) {
      if (points_ <= target * 1.5 || stage_.plan->axes[axis].narrow) continue;
      const bool inner = axis == stage_.plan->loops.back();
      if (inner && least_lead_ > 1) continue;
      double least = axis == order_.front() ? least_lead_ : 1;
      if (inner && !stage_.plan->axes[axis].carries && stage_.plan->vectorised) least = std::max(least, shortest_row);
      if (reduced_[axis]) least = std::max(least, fewest_terms / (terms() / length(axis)));
      if (serial_rows() && axis == order_.front()) least = std::max(least, fewest_rows);
      double wanted = std::max(length(axis) * target / points_, least);
      if (stage_.plan->grouped && axis == stage_.plan->loops.end()[-2])
        wanted = std::max(std::round(wanted / rows_per_group), 1.0) * rows_per_group;
      shrink(axis, wanted);
      // Rows stay whole where the outer loops have been cut as far as is good.
      if (least > 1 && length(axis) <= std::ceil(least) && points_ <= 16 * target) return;
    }
  }

  [[nodiscard]] std::vector<Index> sizes() const {
    return {size_.begin() + stage_.sequential, size_.begin() + stage_.sequential + stage_.tiled};
  }

 private:
  [[nodiscard]] double span(int axis) const { return static_cast<double>(extent(stage_.bounds, axis)); }
  [[nodiscard]] double length(int axis) const { return static_cast<double>(size_[axis]); }

  [[nodiscard]] bool serial_rows() const {
    return std::ranges::any_of(order_, [&](int axis) { return stage_.plan->axes[axis].carries; });
  }

  [[nodiscard]] double terms() const {
    double terms = 1;
    for (const int axis : order_) terms *= reduced_[axis] ? length(axis) : 1;
    return terms;
  }

  void shrink(int axis, double wanted) {
    const auto size = static_cast<Index>(std::ceil(std::min(wanted, length(axis))));
    points_ *= static_cast<double>(size) / length(axis);
    size_[axis] = size;
  }

  const StageSpace& stage_;
  std::vector<int> order_;
  AxisSet reduced_;
  Point size_{};
  double points_ = 0;  // In one tile.
  double least_lead_ = 1;
};

TileSizes summing_sizes(const Plan& plan, const StageSpace& stage) {
  Cutter cutter(plan, stage);
  const double fewest = stage.sequential == 0 ? 1
                        : stage.plan->walks   ? fewest_walking_points
                                              : fewest_points_in_a_round;
  double target = std::clamp(cutter.points() / wanted_summing_tiles, fewest, usual_summing_points);
  // Each tile of a scatter has a copy of its range, unless it is the only one. A stage that runs once can afford a few.
  const double scattered = widest_scatter(stage);
  const bool few_copies = stage.sequential == 0 && scattered <= most_copied_range;
  target = std::max(
      target, std::min(scattered / cells_per_point, few_copies ? cutter.points() / fewest_scattering_tiles : HUGE_VAL));
  cutter.open_wavefront(wavefront_tiles);
  cutter.cut_to(target);
  return {cutter.sizes(), "chosen from the problem's sizes alone, so that its sums never vary"};
}

TileSizes register_sizes(const Plan& plan, const StageSpace& stage) {
  Cutter cutter(plan, stage);
  cutter.fit_registers();
  return {cutter.sizes(), "whole blocks of registers, chosen from the problem's sizes alone"};
}

TileSizes free_sizes(const Plan& plan, const StageSpace& stage, const Machine& machine) {
  Cutter cutter(plan, stage);
  const double points = cutter.points();
  cutter.open_wavefront(std::max(wavefront_tiles, 4.0 * machine.threads));
  cutter.block_planes(machine.second_cache / 2);
  const double fewest = stage.plan->walks ? fewest_shared_points / cost_of_walking : fewest_shared_points;
  cutter.cut_to(std::clamp(points / (2.0 * machine.threads), fewest, usual_points), streaming_row);
  return {cutter.sizes(), "the most that one call of its loops covers"};
}

TileSizes even_sizes(const StageSpace& stage, const Machine& machine) {
  constexpr Index tiles_per_thread = 2;
  std::vector<Index> sizes;
  for (int axis = stage.sequential; axis < stage.sequential + stage.tiled; ++axis)
    sizes.push_back(extent(stage.bounds, axis));
  sizes.front() = ceil_div(sizes.front(), tiles_per_thread * machine.threads * machine.ranks);
  return {sizes, "even parts, so that a gather finds most of its cells on its own rank"};
}

}  // namespace

std::vector<int> cutting_order(const Plan& plan, const StageSpace& stage) {
  const AxisSet reduced = all_reduced_axes(plan, stage);
  const std::vector<int>& loops = stage.plan->loops;
  std::vector<int> order;
  for (int axis = stage.sequential; axis < stage.sequential + stage.tiled; ++axis) order.push_back(axis);
  std::ranges::sort(order, {}, [&](int axis) {
    const AxisPlan& own = stage.plan->axes[axis];
    return std::tuple(own.narrow, own.carries, !loops.empty() && axis == loops.back(), reduced[axis],
                      std::ranges::find(loops, axis), axis);
  });
  return order;
}

double widest_scatter(const StageSpace& stage) {
  double widest = 0;
  for (const BufferSpace& buffer : stage.buffers) {
    for (const Relation& write : buffer.plan->scatters ? std::span(buffer.writes) : std::span<const Relation>{}) {
      Ends ends = write.bounds();
      for (int axis = 0; axis < ends.writer.rank; ++axis) {
        ends.writer.hi[axis] = ends.writer.lo[axis] += extent(ends.writer, axis) / 2;
        if (!write.narrow(ends.cells, ends.writer, ends.reader)) ends = write.bounds();
      }
      widest = std::max(widest, volume(ends.cells));
    }
  }
  return widest;
}

FixedSizes plain_tile_sizes(const Problem& problem, const Tuning& tuning, const Machine& machine, bool in_phases) {
  FixedSizes fixed;
  for (int index = 0; index < std::ssize(problem.stages); ++index) {
    const StageSpace& stage = problem.stages[index];
    if (stage.pieces.empty() || tuning.volume || has_given_sizes(stage, tuning)) continue;
    if (stage.plan->register_blocked) {
      fixed[index] = register_sizes(problem.plan, stage);
    } else if (has_rounding_sums(problem.plan, *stage.plan)) {
      fixed[index] = summing_sizes(problem.plan, stage);
    } else if (in_phases) {
      fixed[index] = free_sizes(problem.plan, stage, machine);
    } else if (machine.ranks > 1 && gathers_nearby(problem, index) && !stage.plan->axes[stage.sequential].carries &&
               !stage.plan->axes[stage.sequential].narrow) {
      fixed[index] = even_sizes(stage, machine);
    }
  }
  return fixed;
}

}  // namespace cnc
