#include "passes/storage.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>

#include "poly/export.hpp"
#include "poly/plane_folding.hpp"

namespace cncc::passes {
namespace {

// The drift that puts the most reads a whole number of rows away from the write. Each is a wave and a distance along
// rows.
int best_drift(const std::vector<std::pair<Index, Index>>& reads) {
  constexpr int steepest = 4;
  const auto aligned = [&](int drift) {
    return std::ranges::count_if(reads, [&](const auto& read) { return read.second == read.first * drift; });
  };
  int best = 0;
  for (int drift = 1; drift <= steepest; ++drift) best = aligned(drift) > aligned(best) ? drift : best;
  return best;
}

Stream fold_to_planes(const PlacedStage& placed, const BufferShape& buffer, const LoopOrder& order, bool rows_descend,
                      cnc::BufferPlan& plan) {
  const int dimensions = static_cast<int>(order.loops.size()) - 1;
  poly::PlaneProblem problem{.plane_dimensions = dimensions,
                             .load_after_compute = buffer.feeders.empty(),
                             .ordered_loops = rows_descend ? dimensions - 1 : 0};
  Stream stream;
  std::vector<std::pair<Index, Index>> reads;
  plan.halo.assign(placed.axes(), 0);
  for (const std::vector<int>* sites : {&buffer.sites, &buffer.feeders}) {
    for (const int index : *sites) {
      const Site& site = placed.sites[index];
      const std::vector<Index> distance = distance_behind(site).value();
      std::vector<Index> on_loops{std::inner_product(distance.begin(), distance.end(), order.wave.begin(), Index{0})};
      for (int loop = 1; loop <= dimensions; ++loop) {
        on_loops.push_back((loop <= problem.ordered_loops ? -1 : 1) * distance[order.loops[loop]]);
      }
      for (int axis = 0; axis < placed.axes(); ++axis) plan.halo[axis] = std::max(plan.halo[axis], distance[axis]);
      stream.reach = std::max(stream.reach, on_loops[0]);
      const auto turn =
          static_cast<int>(std::ranges::find(order.statements, site.statement) - order.statements.begin());
      if (site.writes) {
        problem.writers.push_back(turn);
      } else {
        problem.reads.push_back({turn, on_loops});
        if (site.statement == placed.stage->dominant) reads.emplace_back(on_loops.front(), on_loops.back());
        problem.load_after_compute = problem.load_after_compute && on_loops[0] > 0;
      }
    }
  }
  stream.loads_afterwards = problem.load_after_compute;

  // A fold that shifts each plane would move the rows off their alignment, which costs more than one plane.
  plan.planes = static_cast<int>(stream.reach) + 1;
  if (order.shared == 1 && stream.loads_afterwards) {
    const poly::PlaneFold fold = poly::fold_planes(placed.space.ctx(), problem);
    if (std::ranges::all_of(fold.shift, [](Index part) { return part == 0; })) plan.planes = fold.planes;
  }
  stream.rewrites_rows = std::ranges::any_of(problem.reads, [&](const poly::PlaneRead& read) {
    return read.distance.front() == plan.planes &&
           std::all_of(read.distance.begin() + 1, read.distance.end() - 1, [](Index part) { return part == 0; });
  });
  // A plane that is written over an older one may drift only as far as its rows' halo.
  const int drift = best_drift(reads);
  if (plan.planes > stream.reach ||
      (!stream.rewrites_rows && Index{drift} * plan.planes <= plan.halo[order.loops.back()])) {
    plan.drift = drift;
  }
  return stream;
}

void choose_unit_stride(const PlacedStage& placed, const BufferShape& buffer, const LoopOrder& order,
                        cnc::BufferPlan& plan) {
  const Site& site = placed.sites[buffer.sites.front()];
  plan.unit_dimension = site.ranged_dimension;
  const auto step = cell_step(site, order.step(placed.axes()));
  if (!step || std::ranges::count(*step, 0) + 1 != std::ssize(*step)) return;
  const auto moving = std::ranges::find_if(*step, [](Index part) { return part != 0; });
  // A loop with no lanes is not worth a copy.
  if (order.serial[site.statement] && moving + 1 != step->end()) return;
  plan.unit_dimension = static_cast<int>(moving - step->begin());
  plan.unit_stride = *moving > 0 || order.serial[site.statement] ? 1 : -1;
}

// An instance reads before it writes, so a cell that only it reads is dead by then.
void choose_overwrite(const PlacedStage& placed, const StageBuffers& buffers, int index,
                      std::vector<cnc::BufferPlan>& plans) {
  const BufferShape& written = buffers.buffers[index];
  const Site& write = placed.sites[written.sites.front()];
  const auto form = write.cell ? poly::to_affine_map(*write.cell) : std::nullopt;
  if (written.sites.size() != 1 || !written.feeders.empty() || !form || !form->injective()) return;

  for (int other = 0; other < std::ssize(buffers.buffers); ++other) {
    const BufferShape& old = buffers.buffers[other];
    const Site& read = placed.sites[old.sites.front()];
    const bool private_read = !old.written && old.sites.size() == 1 && old.feeders.empty() &&
                              old.item == written.item && read.statement == write.statement;
    const bool same_layout = plans[other].unit_dimension == plans[index].unit_dimension &&
                             plans[other].unit_stride == plans[index].unit_stride;
    if (!private_read || !same_layout || std::ranges::count(plans, other, &cnc::BufferPlan::overwrites) > 0) continue;
    if (const auto shift = constant_offset(read, *write.cell)) {
      plans[index].overwrites = other;
      plans[index].overwrite_shift = *shift;
      return;
    }
  }
}

// A skewed stencil reads only rows before its own, so a plane that is swept from its last row can replace the old one.
bool descending_saves_planes(const PlacedStage& placed, const StageBuffers& buffers, const std::vector<bool>& streamed,
                             const LoopOrder& order) {
  if (order.shared != 1 || order.loops.size() < 3 || placed.statements.size() != 1 || order.ordered.front())
    return false;
  // One sweep over several convex pieces would need a test in its inner loop.
  if (poly::convex_pieces(placed.statements.front().points).size() > 1) return false;
  const auto planes = [&](int buffer, bool rows_descend) {
    cnc::BufferPlan plan;
    fold_to_planes(placed, buffers.buffers[buffer], order, rows_descend, plan);
    return plan.planes;
  };
  int saved = 0;
  for (int buffer = 0; buffer < std::ssize(streamed); ++buffer) {
    if (streamed[buffer]) saved += planes(buffer, false) - planes(buffer, true);
  }
  return saved > 0;
}

}  // namespace

std::vector<bool> streamable_buffers(const PlacedStage& placed, const StageBuffers& buffers, const Dataflow& flow,
                                     std::vector<std::string>& notes) {
  std::vector<bool> streamable;
  for (const BufferShape& buffer : buffers.buffers) {
    const bool read_back =
        buffer.written && std::ranges::any_of(buffer.sites, [&](int site) { return !placed.sites[site].writes; });
    const auto obstacle = read_back ? obstacle_to_streaming(placed, buffer) : std::nullopt;
    if (obstacle) notes.push_back(fmt::format("[{}] is not folded: {}", flow.items[buffer.item].name, *obstacle));
    streamable.push_back(read_back && !obstacle);
  }
  return streamable;
}

Storage plan_storage(const PlacedStage& placed, const StageBuffers& buffers, const std::vector<bool>& streamed,
                     const LoopOrder& order, const Dataflow& flow) {
  Storage storage{.rows_descend = descending_saves_planes(placed, buffers, streamed, order)};
  for (int index = 0; index < std::ssize(buffers.buffers); ++index) {
    const BufferShape& buffer = buffers.buffers[index];
    cnc::BufferPlan& plan =
        storage.buffers.emplace_back(cnc::BufferPlan{.item = buffer.item, .aligned = buffer.aligned});
    if (streamed[index]) {
      storage.streams.emplace_back(fold_to_planes(placed, buffer, order, storage.rows_descend, plan)).buffer = index;
    } else {
      choose_unit_stride(placed, buffer, order, plan);
    }
  }
  for (int index = 0; index < std::ssize(buffers.buffers); ++index) {
    const BufferShape& buffer = buffers.buffers[index];
    if (buffer.written && !streamed[index] && flow.items[buffer.item].reduction == ir::Reduction::none) {
      choose_overwrite(placed, buffers, index, storage.buffers);
    }
  }
  return storage;
}

}  // namespace cncc::passes
