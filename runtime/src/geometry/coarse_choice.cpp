#include "geometry/coarse_choice.hpp"

#include <numeric>

namespace cnc {

std::optional<CoarseChoice> choose_coarse(const TileGraph& graph, const Tile& tile) {
  const Problem& problem = graph.problem();
  const StageSpace& stage = problem.stages[tile.stage];
  const CoarseStagePlan& plan = stage.plan->coarse;
  Box box = graph.tiling(tile.stage).points_of(tile.index);
  if (!intersect(box, stage.coarse.bounding_box)) return std::nullopt;

  CoarseChoice choice;
  for (const AffineRow& row : plan.tag) {
    const auto value = [&](const Point& corner) {
      return std::inner_product(corner.begin(), corner.begin() + box.rank, row.begin(),
                                constant_part(row, problem.sizes));
    };
    const auto [first, last] = std::minmax({value(box.lo), value(box.hi)});
    choice.bounds.insert(choice.bounds.end(), {first, last + 1});
  }
  const auto chosen = std::ranges::find_if(plan.steps, [&](const CoarsePlan& step) {
    return !step.on_gpu && evaluate(step.condition, problem.sizes, choice.bounds) != 0;
  });
  if (chosen == plan.steps.end()) return std::nullopt;
  choice.step = static_cast<int>(chosen - plan.steps.begin());
  for (const Relation& piece : stage.coarse.instances) {
    piece.scan(box, [&](const Box& points) { choice.replaced += static_cast<Index>(volume(points)); });
  }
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
