#include "execution/plan_choice.hpp"

#include <fmt/format.h>

#include "cost/plain_sizes.hpp"
#include "execution/parsed.hpp"
#include "model/errors.hpp"
#include "model/resources.hpp"
#include "phases/array_shapes.hpp"
#include "phases/stage_traits.hpp"
#include "tiling/sum_order.hpp"

namespace cnc {
namespace {

// Arrays may always take this much. Beyond it, they must be in proportion to what the graph reads and writes.
constexpr double modest_bytes = 256 << 20;
constexpr double most_arrays_per_operand = 8;

std::unique_ptr<Problem> problem_of(const char* text, const Program& program, const std::vector<Index>& sizes,
                                    const Tuning& tuning) {
  Plan plan = parsed_plan(text);
  for (StagePlan& stage : plan.stages) stage.directed = stage.directed || tuning.align_tiles;
  return std::make_unique<Problem>(std::move(plan), sizes, program.item_types);
}

// Whether a later loop reads the item from its last round back to its first. Any plan must then keep all of it.
bool is_read_backwards(const Problem& problem, int item) {
  return std::ranges::any_of(problem.channels, [&](const Channel& channel) {
    const StageSpace& from = problem.stages[channel.plan->from_stage];
    const StageSpace& to = problem.stages[channel.plan->to_stage];
    if (channel.flows.empty() || from.buffers[channel.plan->from_buffer].plan->item != item || from.sequential == 0 ||
        to.sequential == 0 || from.plan->path.front() == to.plan->path.front()) {
      return false;
    }
    constexpr Index parts = 3;
    const auto feeds = [&](Index writers, Index readers) {
      return TileGraph::carried(channel, slab(from.bounds, 0, writers, parts), slab(to.bounds, 0, readers, parts)).any;
    };
    return feeds(0, parts - 1) && feeds(parts - 1, 0);
  });
}

// What the plain plan's arrays would take.
struct Appetite {
  Appetite(const Problem& problem, const Signature& signature) {
    const ArrayLayouts callers(signature, problem);
    const ArrayShapes shapes(problem, callers);
    bytes = shapes.allocated_bytes();
    double operands = callers.bytes();
    double histories = 0;
    for (const ArrayShape& array : shapes.all()) {
      if (shapes.is_folded(array)) {
        operands += array.allocated_bytes();
      } else if (std::ranges::any_of(array.items, [&](int item) { return is_read_backwards(problem, item); })) {
        histories += array.allocated_bytes();
      }
    }
    proportionate = bytes - histories <= modest_bytes + most_arrays_per_operand * operands;
  }

  double bytes = 0;
  bool proportionate = false;
};

// Whether nearly all the work is in stages whose tiles keep their values in small folded buffers, and run in vectors.
// Those reuse the cache along every axis, where a chain of phases does so along one.
bool folds_well(const Problem& tiled) {
  double all = 0;
  double folding = 0;
  for (const StageSpace& stage : tiled.stages) {
    if (stage.pieces.empty()) continue;
    const double points = volume(stage.bounds);
    const bool streams = std::ranges::all_of(stage.plan->buffers, [&](const BufferPlan& buffer) {
      return buffer.writes.empty() || buffer.planes > 0 || tiled.plan.items[buffer.item].reducer >= 0;
    });
    all += points;
    if (streams && !stage.plan->wave.empty() && stage.plan->vectorised && !stage.plan->strided) folding += points;
  }
  return folding >= 0.9 * all;
}

// A wide stencil in many dimensions has no tile that is both small and worth its faces.
bool stays_in_cache(const Problem& tiled, const std::vector<TileSizes>& sizes, const Machine& machine) {
  constexpr double most_scratch = 6 << 20;
  for (std::size_t index = 0; index < sizes.size(); ++index) {
    const StageSpace& stage = tiled.stages[index];
    if (stage.pieces.empty() || stage.plan->wave.empty() || stage.plan->register_blocked) continue;
    if (TileCost(stage, machine).estimate(sizes[index].sizes).scratch > most_scratch) return false;
  }
  return true;
}

const StageSpace& largest_stage(const Problem& problem) {
  return *std::ranges::max_element(
      problem.stages, {}, [](const StageSpace& stage) { return stage.pieces.empty() ? 0 : volume(stage.bounds); });
}

// These two compare a plan's speed with that of all threads working in their caches.
double tiled_efficiency(const Problem& tiled, const std::vector<TileSizes>& sizes, const Machine& machine) {
  const StageSpace& stage = largest_stage(tiled);
  if (stage.pieces.empty()) return 1;
  return TileCost(stage, machine).estimate(sizes[&stage - tiled.stages.data()].sizes).busy_share;
}

// A chain's bands and seams are diamond tiles along one axis. Each chain fetches the arrays once.
double chained_efficiency(const Problem& plain, const Appetite& arrays, const Machine& machine) {
  constexpr double fetch_in_sweeps = 2;
  constexpr double best = 0.7;  // It keeps whole rows, and needs fresh arrays.
  const StageSpace& stage = largest_stage(plain);
  if (stage.pieces.empty() || stage.tiled == 0 || stage.sequential == 0) return 0;
  const int lead = cutting_order(plain.plan, stage).front();
  if (stage.plan->axes[lead].carries) return 0;
  const auto rows = static_cast<double>(extent(stage.bounds, lead));
  const double sweeps =
      std::max(1.0, std::min(rows / (4 * machine.threads), machine.last_cache_share * rows / arrays.bytes));
  return std::min(sweeps / (sweeps + fetch_in_sweeps), best);
}

// Whether a loop adds to the same cells of a sum that rounds in both halves of its rounds.
bool sums_over_rounds(const Problem& plain, std::span<const ElementType> types) {
  for (const StageSpace& stage : plain.stages) {
    if (stage.sequential == 0 || extent(stage.bounds, 0) == 1) continue;
    for (const BufferSpace& buffer : stage.buffers) {
      if (!loses_bits(plain.plan.items[buffer.plan->item], types)) continue;
      const Hull early = written_cells(buffer.writes, slab(stage.bounds, 0, 0, 2));
      const Hull late = written_cells(buffer.writes, slab(stage.bounds, 0, 1, 2));
      if (early.any && late.any && overlap(early.box, late.box)) return true;
    }
  }
  return false;
}

bool shapes_tiles(const Tuning& tuning) { return tuning.volume || !tuning.tiles.empty() || tuning.align_tiles; }

struct Verdict {
  bool plain = false;
  const char* reason = "";
};

Verdict compare(const Problem& tiled, const Problem& plain, const Appetite& arrays, const Machine& machine) {
  const bool rounds = std::ranges::any_of(plain.plan.items, &ItemPlan::order_matters);
  if (!rounds && machine.ranks > 1 && std::ranges::any_of(plain.channels, &Channel::on_demand))
    return {true, "its gathers send only what is read"};
  if (!rounds && machine.ranks > 1) return {false, "its tiles send less between ranks"};
  if (!arrays.proportionate) return {false, "whole arrays would take far more memory"};
  if (!folds_well(tiled)) return {true, "the tiled plan would copy its values between tiles"};
  constexpr double cached_bytes = 8 << 20;
  if (arrays.bytes < cached_bytes) return {true, "its arrays are small enough for the cache"};
  const Machine assumed = rounds ? standard_machine() : machine;
  const std::vector<TileSizes> sizes = choose_tile_sizes(tiled, {}, assumed);
  if (!stays_in_cache(tiled, sizes, assumed)) return {true, "folded tiles would outgrow the cache"};
  if (!rounds && chained_efficiency(plain, arrays, machine) > tiled_efficiency(tiled, sizes, machine))
    return {true, "its chains start on all threads at once, where slanted tiles would start on one"};
  return {false, "its folded tiles stay in the cache"};
}

}  // namespace

PlanChoice choose_plan(const Program& program, const Signature& signature, const std::vector<Index>& sizes,
                       const Tuning& tuning, const Machine& machine, bool offloads) {
  PlanChoice choice{problem_of(program.plan, program, sizes, tuning), program.stages, false, "it is the only one"};
  const auto take_second = [&](std::unique_ptr<Problem> problem) {
    choice.problem = std::move(problem);
    choice.stages = program.second_stages;
  };
  const bool both = program.second_plan != nullptr && !offloads;
  if (tuning.plan) {
    const bool plain = *tuning.plan == PlanKind::plain;
    if (plain && both) take_second(problem_of(program.second_plan, program, sizes, tuning));
    if (choice.problem->plan.plain != plain)
      throw UsageError(
          fmt::format("--plan {} does not apply: this run has only the other plan", plain ? "plain" : "tiled"));
    choice.reason = "given by --plan";
  } else if (both && shapes_tiles(tuning)) {
    choice.reason = "the options shape its tiles";
  } else if (both) {
    std::unique_ptr<Problem> plain = problem_of(program.second_plan, program, sizes, tuning);
    Verdict verdict = can_run_in_phases(*plain) ? compare(*choice.problem, *plain, {*plain, signature}, machine)
                                                : Verdict{false, "a tile combines sums that others share"};
    if (!verdict.plain && sums_over_rounds(*plain, program.item_types))
      verdict = {true, "it adds up a sum round by round, so that the run can pause"};
    choice.reason = verdict.reason;
    if (verdict.plain) take_second(std::move(plain));
  }

  // A dataflow graph gives the same bits, and keeps only the values that are still needed.
  // It is also what a `tile` line would run, whose tiles --align-tiles imitates.
  if (machine.ranks == 1 && !offloads && !tuning.align_tiles && can_run_in_phases(*choice.problem)) {
    const Appetite arrays(*choice.problem, signature);
    choice.in_phases = arrays.proportionate &&
                       (arrays.bytes <= modest_bytes / 16 || arrays.bytes <= static_cast<double>(memory_limit()) / 2);
  }
  return choice;
}

}  // namespace cnc
