#include "phases/stage_traits.hpp"

#include "cost/plain_sizes.hpp"

namespace cnc {
namespace {

constexpr double most_copied_cells = 4096;
constexpr Index most_chained_planes = 5;

// The most planes across the axis that one buffer spans for a single point.
Index depth_along(const StageSpace& stage, int axis) {
  Index depth = 1;
  for (const BufferPlan& buffer : stage.plan->buffers) {
    const auto reach = std::ranges::find(buffer.reach, axis, &Reach::axis);
    if (reach != buffer.reach.end()) depth = std::max(depth, reach->most - reach->least + 1);
  }
  return depth;
}

BufferTraits traits_of(const StageSpace& stage, const BufferSpace& space, const Plan& plan, const ArrayShapes& shapes,
                       int lead) {
  const BufferPlan& buffer = *space.plan;
  const ItemPlan& item = plan.items[buffer.item];
  const ArrayShape& array = shapes.of(buffer.item);
  if (array.slots == 0 || (space.reads.empty() && space.writes.empty())) return {};
  const std::vector<int>& kept = shapes.kept(buffer.item);
  BufferTraits traits{.item = buffer.item,
                      .array = &array,
                      .resets = item.reducer >= 0 && !space.reads.empty() && std::ssize(kept) < item.dimensions,
                      .reduces = item.reducer >= 0 && !space.writes.empty(),
                      .rounds = rounds(plan, buffer),
                      .reduced = reduced_axes(stage, buffer)};
  traits.changes = traits.resets || !space.writes.empty();
  const auto follows = std::ranges::find(kept, lead, [&](int dimension) { return buffer.reach[dimension].axis; });
  if (lead >= 0 && follows != kept.end()) {
    traits.position = static_cast<int>(follows - kept.begin());
    traits.least = buffer.reach[*follows].least;
    traits.most = buffer.reach[*follows].most;
  }
  return traits;
}

}  // namespace

bool is_rectangular(const StageSpace& stage) {
  return stage.pieces.size() == 1 && stage.pieces.front().constraints().empty();
}

StageTraits::StageTraits(const Tiling& tiling, const Plan& plan, const ArrayShapes& shapes, bool given_sizes) {
  const StageSpace& stage = tiling.space();
  for (const int axis : cutting_order(plan, stage)) {
    (stage.plan->axes[axis].carries ? carrying : parallel).push_back(axis);
    several_tiles[axis] = extent(tiling.indices(), axis) > 1;
  }
  rounds = has_rounding_sums(plan, *stage.plan);
  whole_tiles = given_sizes || stage.plan->register_blocked || rounds;
  rectangular = is_rectangular(stage);
  combines_only = cnc::combines_only(*stage.plan);
  scattered_cells = widest_scatter(stage);
  const Index depth = parallel.empty() ? 0 : depth_along(stage, parallel.front());
  reuses_planes = depth > 1 && parallel.size() > 2 && several_tiles[parallel[1]];
  // In a chain, each band would have a copy of a scatter's range. A chain also runs whole planes, of which a cache
  // holds too few for a deep stencil to gain what its tiles do.
  if (!parallel.empty() && !given_sizes && !stage.plan->register_blocked &&
      !stage.plan->axes[parallel.front()].narrow && scattered_cells <= most_copied_cells &&
      (!reuses_planes || depth <= most_chained_planes))
    lead = parallel.front();
  for (const BufferSpace& buffer : stage.buffers) buffers.push_back(traits_of(stage, buffer, plan, shapes, lead));
}

// A tile that combines partial values of its own must find them in the array, so it must be free to add them there.
bool can_run_in_phases(const Problem& problem) {
  const Plan& plan = problem.plan;
  if (!plan.plain) return false;
  for (const StageSpace& stage : problem.stages) {
    for (const BufferPlan& written : stage.plan->buffers) {
      const auto reads_it = [&](const BufferPlan& other) { return other.item == written.item && !other.reads.empty(); };
      if (plan.items[written.item].reducer < 0 || written.writes.empty() ||
          std::ranges::none_of(stage.plan->buffers, reads_it)) {
        continue;
      }
      if (reduced_axes(stage, written).any() || !(rounds(plan, written) ? written.alone : written.exclusive))
        return false;
    }
  }
  return true;
}

}  // namespace cnc
