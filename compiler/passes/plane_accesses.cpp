#include "passes/plane_accesses.hpp"

#include <algorithm>
#include <numeric>

namespace cncc::passes {

poly::PlaneProblem plane_problem(const PlacedStage& placed, const BufferShape& buffer, const LoopOrder& order,
                                 bool rows_descend) {
  const int dimensions = static_cast<int>(order.loops.size()) - 1;
  poly::PlaneProblem problem{
      .plane_dimensions = dimensions, .load_after_compute = buffer.feeders.empty(), .ordered_rows = rows_descend};
  for (const std::vector<int>* sites : {&buffer.sites, &buffer.feeders}) {
    for (const int index : *sites) {
      const Site& site = placed.sites[index];
      const std::vector<Index> distance = distance_behind(site).value();
      std::vector<Index> on_loops{std::inner_product(distance.begin(), distance.end(), order.wave.begin(), Index{0})};
      for (int loop = 1; loop <= dimensions; ++loop)
        on_loops.push_back((rows_descend && loop < dimensions ? -1 : 1) * distance[order.loops[loop]]);
      const int turn = order.turn_of(site.statement);
      if (site.writes && sites == &buffer.sites) {
        problem.writers.push_back(turn);
      } else {  // A feeder reaches back as a read does.
        problem.reads.push_back({turn, on_loops});
        problem.load_after_compute = problem.load_after_compute && on_loops[0] > 0;
      }
    }
  }
  return problem;
}

std::vector<Index> halo_of(const PlacedStage& placed, const BufferShape& buffer) {
  std::vector<Index> halo(placed.axes());
  for (const std::vector<int>* sites : {&buffer.sites, &buffer.feeders}) {
    for (const int site : *sites)
      std::ranges::transform(halo, distance_behind(placed.sites[site]).value(), halo.begin(), std::ranges::max);
  }
  return halo;
}

}  // namespace cncc::passes
