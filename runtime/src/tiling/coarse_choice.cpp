#include "tiling/coarse_choice.hpp"

#include <numeric>

namespace cnc {

std::vector<Index> coarse_bounds(const Problem& problem, const StageSpace& stage, const Box& box) {
  std::vector<Index> bounds;
  for (const AffineRow& row : stage.plan->coarse.tag) {
    const auto value = [&](const Point& corner) {
      return std::inner_product(corner.begin(), corner.begin() + box.rank, row.begin(),
                                constant_part(row, problem.sizes));
    };
    const auto [first, last] = std::minmax({value(box.lo), value(box.hi)});
    bounds.insert(bounds.end(), {first, last + 1});
  }
  return bounds;
}

Index count_instances(const StageSpace& stage, const Box& box) {
  Index count = 0;
  for (const Relation& piece : stage.coarse.instances) {
    piece.scan_strided(box, [&](const StridedBox& points) { count += static_cast<Index>(volume(points.packed())); });
  }
  return count;
}

std::optional<CoarseChoice> choose_coarse(const TileGraph& graph, const Tile& tile, bool on_gpu) {
  const Problem& problem = graph.problem();
  const StageSpace& stage = problem.stages[tile.stage];
  const CoarseStagePlan& plan = stage.plan->coarse;
  Box box = graph.tiling(tile.stage).points_of(tile.index);
  if (!intersect(box, stage.coarse.bounding_box)) return std::nullopt;

  CoarseChoice choice{.bounds = coarse_bounds(problem, stage, box)};
  const auto chosen = std::ranges::find_if(plan.steps, [&](const CoarsePlan& step) {
    return (on_gpu || !step.on_gpu) && evaluate(step.condition, problem.sizes, choice.bounds) != 0;
  });
  if (chosen == plan.steps.end() || chosen->on_gpu != on_gpu) return std::nullopt;
  choice.step = static_cast<int>(chosen - plan.steps.begin());
  choice.replaced = count_instances(stage, box);
  return choice.replaced > 0 ? std::optional(choice) : std::nullopt;
}

Box block_cells(const CoarsePlan::Cells& cells, std::span<const Index> sizes, std::span<const Index> bounds) {
  Box box = everything(static_cast<int>(cells.first.size()));
  for (int axis = 0; axis < box.rank; ++axis) {
    box.lo[axis] = evaluate(cells.first[axis], sizes, bounds);
    box.hi[axis] = std::max(evaluate(cells.last[axis], sizes, bounds), box.lo[axis] - 1);
  }
  return box;
}

}  // namespace cnc
