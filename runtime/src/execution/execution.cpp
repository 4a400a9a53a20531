#include "execution/execution.hpp"

#include <tbb/task_arena.h>

#include <nlohmann/json.hpp>

#include "cost/plain_sizes.hpp"
#include "dataflow/engine.hpp"
#include "dataflow/offload.hpp"
#include "execution/parsed.hpp"
#include "execution/plan_choice.hpp"
#include "explain/explain.hpp"
#include "explain/tile_picture.hpp"
#include "model/errors.hpp"
#include "mpi/check.hpp"
#include "mpi/measure.hpp"
#include "phases/executor.hpp"
#include "tiling/sum_order.hpp"

namespace cnc {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(RankStatistics, seconds, steps, super_steps, coarse_steps, messages_sent,
                                   values_sent, peak_bytes, gpu_steps, bytes_to_device, bytes_from_device)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(TraceEvent, rank, thread, stage, tile, steps, start, end)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(MessageEvent, from_stage, from_tile, to_stage, to_tile, sender, values)

namespace {

int threads_of(const Tuning& tuning) {
  return tuning.threads > 0 ? tuning.threads : tbb::this_task_arena::max_concurrency();
}

Machine machine_of(const Tuning& tuning, int ranks) {
  Machine machine = tuning.machine ? *tuning.machine : agreed_machine(tuning, nullptr);
  machine.ranks = ranks;
  return machine;
}

FixedSizes fixed_sizes(const PlanChoice& choice, const Tuning& tuning, const Machine& machine, Offload* offload) {
  FixedSizes fixed = offload == nullptr ? FixedSizes{} : offload->choose(*choice.problem, machine.ranks);
  if (choice.problem->plan.plain) fixed.merge(plain_tile_sizes(*choice.problem, tuning, machine, choice.in_phases));
  return fixed;
}

CourierSettings courier_settings(const Layout& layout, const Tuning& tuning) {
  CourierSettings settings{tuning.soft_limit, tuning.chunk_limit, tuning.jitter};
  for (int channel = 0; channel < std::ssize(layout.graph().problem().channels); ++channel)
    settings.batched.push_back(layout.kind(channel) == ExchangeKind::reorganisation);
  return settings;
}

// Collective. Rank 0 gets every rank's outcome.
void gather_outcomes(const RankOutcome& own, const Communicator& world, Statistics& statistics) {
  for (const std::string& text :
       world.gather(nlohmann::json::array({own.statistics, own.trace, own.messages}).dump())) {
    const nlohmann::json outcome = nlohmann::json::parse(text);
    statistics.ranks.push_back(outcome[0]);
    statistics.trace.insert(statistics.trace.end(), outcome[1].begin(), outcome[1].end());
    statistics.messages.insert(statistics.messages.end(), outcome[2].begin(), outcome[2].end());
  }
}

}  // namespace

Machine agreed_machine(const Tuning& tuning, const Communicator* world) {
  Machine machine = Machine::measured(threads_of(tuning));
  machine.costs = agreed_costs(world);
  if (world != nullptr) check_mpi(MPI_Bcast(&machine, sizeof machine, MPI_BYTE, 0, world->handle()));
  return machine;
}

struct Execution::State {
  State(const Program& code, const std::vector<Index>& sizes, const Tuning& tuning, int own_rank, int ranks,
        Offload* device)
      : program(code),
        signature(parsed_signature(code.signature)),
        machine(machine_of(tuning, ranks)),
        offload(device),
        choice(choose_plan(code, signature, sizes, tuning, machine, offload != nullptr)),
        problem(*choice.problem),
        layout(problem, tuning, machine, ranks, fixed_sizes(choice, tuning, machine, offload)),
        arrays(signature, layout.graph(), own_rank, ranks),
        rank(own_rank),
        settings{.threads = threads_of(tuning),
                 .soft_limit = tuning.soft_limit,
                 .expected_steps = layout.steps() / ranks,
                 .courier = courier_settings(layout, tuning)},
        phase_settings{settings.threads, settings.expected_steps, {}, tuning.jitter} {
    if (choice.in_phases) shapes.emplace(problem, arrays);
    for (const StageSpace& stage : problem.stages)
      phase_settings.given_sizes.push_back(tuning.volume || has_given_sizes(stage, tuning));
  }

  [[nodiscard]] Explained explained() const { return {layout, signature, choice.reason, shapes ? &*shapes : nullptr}; }

  const Program& program;
  const Signature& signature;
  Machine machine;
  Offload* offload;
  PlanChoice choice;
  const Problem& problem;
  Layout layout;
  Arrays arrays;
  int rank;
  EngineSettings settings;
  PhaseRunner::Settings phase_settings;
  std::optional<ArrayShapes> shapes;  // If it runs in phases.
};

Execution::Execution(const Program& program, const std::vector<Index>& sizes, const Tuning& tuning, int rank, int ranks,
                     Offload* offload)
    : state_(std::make_unique<State>(program, sizes, tuning, rank, ranks, offload)) {}

Execution::~Execution() = default;

std::vector<ElementRun> Execution::needed(int input) const { return state_->arrays.needed(input); }

std::vector<ElementRun> Execution::stored(int output) const { return state_->arrays.stored(output); }

Statistics Execution::run(const Arguments& arguments, const Communicator* world, const RunControl& control) {
  const TileGraph& graph = state_->layout.graph();
  const RunContext context{state_->program,      arguments, graph, state_->arrays, state_->rank, state_->offload,
                           state_->choice.stages};
  Statistics statistics;
  for (int stage = 0; stage < graph.stages(); ++stage) {
    statistics.stages.push_back({state_->problem.plan.stages[stage].steps, graph.tiling(stage).sizes()});
  }

  if (world == nullptr || state_->shapes) {
    RankOutcome outcome = state_->shapes
                              ? run_phases(context, *state_->shapes, state_->phase_settings, state_->machine, control)
                              : run_tiles(context, state_->settings, control, nullptr);
    if (outcome.failure) throw RunError(*outcome.failure);
    statistics.ranks.push_back(outcome.statistics);
    statistics.trace = std::move(outcome.trace);
    return statistics;
  }

  const RankOutcome outcome = run_tiles(context, state_->settings, control, world);
  if (const std::optional<std::string> failure = world->agree(outcome.failure)) throw RunError(*failure);
  gather_outcomes(outcome, *world, statistics);
  return statistics;
}

Execution::SumOrders Execution::sum_orders() const {
  const Plan& plan = state_->problem.plan;
  const auto loses_bits = [&](const BufferPlan& buffer) {
    const ElementKind kind = state_->program.item_types[plan.items[buffer.item].type].kind;
    return rounds(plan, buffer) && kind != ElementKind::signed_integer && kind != ElementKind::unsigned_integer;
  };
  SumOrders orders;
  for (int index = 0; index < std::ssize(plan.stages); ++index) {
    const StageSpace& stage = state_->problem.stages[index];
    if (stage.pieces.empty() || std::ranges::none_of(stage.plan->buffers, loses_bits)) continue;
    std::vector<Index>& order = orders[stage.plan->steps];
    order.push_back(plan.plain ? 1 : 0);
    std::ranges::copy(state_->layout.graph().tiling(index).sizes(), std::back_inserter(order));
    for (int axis = stage.sequential; axis < stage.bounds.rank; ++axis)
      order.insert(order.end(), {stage.bounds.lo[axis], stage.bounds.hi[axis]});
  }
  return orders;
}

std::string Execution::picture() const { return tile_picture(state_->layout); }

std::string Execution::explain(bool as_json) const {
  return as_json ? explain_json(state_->explained()) : explain_text(state_->explained());
}

}  // namespace cnc
