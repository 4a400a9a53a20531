#include "passes/storage.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "passes/plane_accesses.hpp"
#include "poly/export.hpp"

namespace cncc::passes {
namespace {

// The drift that puts the most reads of a statement a whole number of rows away from its write. The reads of the other
// statements break a tie.
int best_drift(const std::vector<poly::PlaneRead>& reads, int statement) {
  constexpr int steepest = 4;
  const auto aligned = [&](int drift) {
    std::pair<int, int> counts;
    for (const poly::PlaneRead& read : reads) {
      if (read.distance.back() == read.distance.front() * drift)
        ++(read.statement == statement ? counts.first : counts.second);
    }
    return counts;
  };
  int best = 0;
  for (int drift = 1; drift <= steepest; ++drift) best = aligned(drift) > aligned(best) ? drift : best;
  return best;
}

struct FoldedBuffer {
  Stream stream;
  cnc::BufferPlan plan;
  std::string reason;  // Why the search for fewer planes was given up.
};

// Whether its writers read only older values of their own place. They are best updated there, and then cannot run
// twice.
bool accumulates(const poly::PlaneProblem& problem) {
  bool any = false;
  for (const poly::PlaneRead& read : problem.reads) {
    if (std::ranges::count(problem.writers, read.statement) == 0) continue;
    if (!all_zero({read.distance.begin() + 1, read.distance.end()})) return false;
    any = true;
  }
  return any;
}

// The turn of the first statement that reads the plane being computed, unless that is the first of all.
std::optional<int> late_reader(const poly::PlaneProblem& problem) {
  std::optional<int> first;
  for (const poly::PlaneRead& read : problem.reads) {
    if (read.distance.front() == 0) first = std::min(first.value_or(read.statement), read.statement);
  }
  return first == 0 ? std::nullopt : first;
}

FoldedBuffer fold_to_planes(const PlacedStage& placed, const BufferShape& buffer, const LoopOrder& order,
                            bool rows_descend) {
  poly::PlaneProblem problem = plane_problem(placed, buffer, order, rows_descend);
  FoldedBuffer folded{.stream = {.loads_afterwards = problem.load_after_compute}};
  cnc::BufferPlan& plan = folded.plan;
  plan.halo = halo_of(placed, buffer);

  problem.repeats = !accumulates(problem);
  if (problem.repeats) plan.drift = best_drift(problem.reads, order.turn_of(placed.stage->dominant));
  for (poly::PlaneRead& read : problem.reads) {
    folded.stream.reach = std::max(folded.stream.reach, read.distance.front());
    read.distance.back() -= plan.drift * read.distance.front();
  }
  // Statements that share more than the wave do not run one after another.
  if (order.shared == 1 && buffer.feeders.empty())
    problem.load_before = folded.stream.loads_before = late_reader(problem);
  problem.load_after_compute = problem.load_after_compute && order.shared == 1;
  const poly::PlaneFold fold = poly::fold_planes(placed.space.ctx(), problem);
  plan.planes = fold.planes;
  plan.shift.assign(placed.axes(), 0);
  for (std::size_t row = 0; row < fold.shift.size(); ++row)
    plan.shift[order.loops[row + 1]] = rows_descend ? -fold.shift[row] : fold.shift[row];
  folded.reason = fold.reason;
  return folded;
}

void choose_unit_stride(const PlacedStage& placed, const BufferShape& buffer, const LoopOrder& order,
                        cnc::BufferPlan& plan) {
  const Site& site = placed.sites[buffer.sites.front()];
  plan.unit_dimension = site.ranged_dimension;
  const auto step = site.cell ? cell_step(site, order.step(placed.axes())) : std::nullopt;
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

void choose_overwrites(const PlacedStage& placed, const StageBuffers& buffers, const Dataflow& flow,
                       std::vector<cnc::BufferPlan>& plans) {
  for (int index = 0; index < std::ssize(buffers.buffers); ++index) {
    const BufferShape& buffer = buffers.buffers[index];
    if (buffer.written && plans[index].planes == 0 && flow.items[buffer.item].reduction == ir::Reduction::none)
      choose_overwrite(placed, buffers, index, plans);
  }
}

// A skewed stencil reads only its own row and those before, so a plane that is swept from its last row can replace the
// old one with little or no shift.
bool rows_may_descend(const PlacedStage& placed, const LoopOrder& order) {
  // One sweep over several convex pieces would need a test in its inner loop.
  const auto is_convex = [](const PlacedStatement& statement) {
    return poly::convex_pieces(statement.points).size() == 1;
  };
  return order.shared == 1 && order.loops.size() >= 3 && std::ranges::count(order.ordered, true) == 0 &&
         std::ranges::all_of(placed.statements, is_convex);
}

std::vector<FoldedBuffer> fold_all(const PlacedStage& placed, const StageBuffers& buffers,
                                   const std::vector<bool>& streamed, const LoopOrder& order, bool rows_descend) {
  std::vector<FoldedBuffer> folded;
  for (int index = 0; index < std::ssize(streamed); ++index) {
    if (streamed[index])
      folded.emplace_back(fold_to_planes(placed, buffers.buffers[index], order, rows_descend)).stream.buffer = index;
  }
  return folded;
}

int count_planes(const std::vector<FoldedBuffer>& folded) {
  int planes = 0;
  for (const FoldedBuffer& buffer : folded) planes += buffer.plan.planes;
  return planes;
}

}  // namespace

std::vector<bool> streamable_buffers(const PlacedStage& placed, const StageBuffers& buffers, const Dataflow& flow,
                                     std::vector<std::string>& notes) {
  const auto note = [&](int item, const std::string& obstacle) {
    const std::string text = fmt::format("[{}] is not folded: {}", flow.items[item].name, obstacle);
    if (std::ranges::count(notes, text) == 0) notes.push_back(text);
  };
  for (const InnerFlow& inner : buffers.flows) {
    if (const Site& read = placed.sites[inner.read]; !read.cell) {
      note(read.item, fmt::format("a step reads a range of it that may have more than {} cells; if its size is fixed, "
                                  "split it into smaller ones",
                                  most_cells_apart));
    }
  }
  std::vector<bool> streamable;
  for (const BufferShape& buffer : buffers.buffers) {
    const bool read_back =
        buffer.written && std::ranges::any_of(buffer.sites, [&](int site) { return !placed.sites[site].writes; });
    const auto obstacle = read_back ? obstacle_to_streaming(placed, buffer) : std::nullopt;
    if (obstacle) note(buffer.item, *obstacle);
    streamable.push_back(read_back && !obstacle);
  }
  return streamable;
}

Storage plan_storage(const PlacedStage& placed, const StageBuffers& buffers, const std::vector<bool>& streamed,
                     const LoopOrder& order, const Dataflow& flow, std::vector<std::string>& notes) {
  Storage storage{.buffers = std::vector<cnc::BufferPlan>(buffers.buffers.size())};
  std::vector<FoldedBuffer> folded = fold_all(placed, buffers, streamed, order, /*rows_descend=*/false);
  if (rows_may_descend(placed, order)) {
    std::vector<FoldedBuffer> descending = fold_all(placed, buffers, streamed, order, /*rows_descend=*/true);
    storage.rows_descend = count_planes(descending) < count_planes(folded);
    if (storage.rows_descend) folded = std::move(descending);
  }
  for (const FoldedBuffer& buffer : folded) {
    storage.streams.push_back(buffer.stream);
    storage.buffers[buffer.stream.buffer] = buffer.plan;
    if (buffer.reason.empty()) continue;
    notes.push_back(fmt::format("[{}] may keep a plane more than it needs: {}",
                                flow.items[buffers.buffers[buffer.stream.buffer].item].name, buffer.reason));
  }
  for (int index = 0; index < std::ssize(buffers.buffers); ++index) {
    const BufferShape& buffer = buffers.buffers[index];
    cnc::BufferPlan& plan = storage.buffers[index];
    plan.item = buffer.item;
    plan.aligned = buffer.aligned;
    if (!streamed[index]) choose_unit_stride(placed, buffer, order, plan);
  }
  choose_overwrites(placed, buffers, flow, storage.buffers);
  return storage;
}

namespace {

bool may_share_slot(const Site& write, const Site& read, const std::vector<cnc::ItemPlan>& items) {
  if (write.item != read.item) return items[write.item].array == items[read.item].array;
  const std::vector<Index>& moduli = items[write.item].moduli;
  bool folded = false;
  for (std::size_t dimension = 0; dimension < moduli.size(); ++dimension) {
    if (moduli[dimension] == 0) continue;
    folded = true;
    const isl::aff apart = write.fixed_indices[dimension].value().sub(read.fixed_indices[dimension].value());
    if (apart.is_cst() && apart.constant_val().is_int() &&
        poly::to_index(apart.constant_val()) % moduli[dimension] != 0)
      return false;
  }
  return folded;
}

}  // namespace

Storage plan_array_storage(const PlacedStage& placed, const StageBuffers& buffers, const Dataflow& flow,
                           const std::vector<cnc::ItemPlan>& items) {
  Storage storage;
  for (const BufferShape& buffer : buffers.buffers)
    storage.buffers.push_back({.item = buffer.item, .unit_dimension = items[buffer.item].unit_dimension});
  choose_overwrites(placed, buffers, flow, storage.buffers);
  for (const Site& write : placed.sites) {
    storage.shares_slots |=
        write.writes && std::ranges::any_of(placed.sites, [&](const Site& read) {
          return !read.writes && read.statement == write.statement && may_share_slot(write, read, items);
        });
  }
  return storage;
}

}  // namespace cncc::passes
