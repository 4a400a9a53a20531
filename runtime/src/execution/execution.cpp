#include "execution/execution.hpp"

#include <tbb/task_arena.h>

#include <nlohmann/json.hpp>

#include "cost/plain_sizes.hpp"
#include "cuts/window_plan.hpp"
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
#include "placement/prediction.hpp"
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
  FixedSizes fixed;
  for (const auto& [stage, sizes] : tuning.kept_tiles) {
    if (stage >= std::ssize(choice.problem->stages) || std::ssize(sizes) != choice.problem->stages[stage].tiled)
      throw RunError("the tiles of the checkpoint do not fit this program");
    fixed[stage] = {sizes, "kept by the checkpoint"};
  }
  if (offload != nullptr) fixed.merge(offload->choose(*choice.problem, tuning, machine, fixed));
  if (choice.problem->plan.plain) fixed.merge(plain_tile_sizes(*choice.problem, tuning, machine, choice.in_phases));
  return fixed;
}

CourierSettings courier_settings(const Layout& layout, const Tuning& tuning) {
  CourierSettings settings{tuning.soft_limit, tuning.chunk_limit, tuning.link_timeout, tuning.jitter};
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
  // `fix` gives the tile sizes that are not to be chosen.
  State(const Program& code, std::shared_ptr<const Signature> names, PlanChoice chosen, const Tuning& options,
        const Machine& hardware, int own_rank, Offload* device, const std::function<FixedSizes(const PlanChoice&)>& fix)
      : program(code),
        signature(std::move(names)),
        tuning(options),
        machine(hardware),
        offload(device),
        choice(std::move(chosen)),
        problem(*choice.problem),
        layout(problem, tuning, machine, machine.ranks, fix(choice)),
        arrays(*signature, layout.graph(), own_rank, machine.ranks),
        rank(own_rank),
        settings{.threads = threads_of(tuning),
                 .soft_limit = tuning.soft_limit,
                 .expected_steps = layout.steps() / machine.ranks,
                 .courier = courier_settings(layout, tuning)},
        phase_settings{settings.threads, settings.expected_steps, {}, tuning.jitter} {
    if (choice.in_phases) shapes.emplace(problem, arrays);
    for (const StageSpace& stage : problem.stages)
      phase_settings.given_sizes.push_back(tuning.volume || has_given_sizes(stage, tuning));
  }

  [[nodiscard]] Explained explained() const { return {layout, *signature, choice.reason, shapes ? &*shapes : nullptr}; }

  const Program& program;
  std::shared_ptr<const Signature> signature;
  Tuning tuning;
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
                     Offload* offload) {
  // A parsed signature lasts as long as the process.
  const std::shared_ptr<const Signature> signature(std::shared_ptr<void>(), &parsed_signature(program.signature));
  const Machine machine = machine_of(tuning, ranks);
  state_ = std::make_unique<State>(
      program, signature, choose_plan(program, *signature, sizes, tuning, machine, offload != nullptr), tuning, machine,
      rank, offload, [&](const PlanChoice& choice) { return fixed_sizes(choice, tuning, machine, offload); });
}

Execution::Execution(const Execution& whole, WindowPlan window, bool in_phases) {
  const State& all = *whole.state_;
  const auto fix = [&](const PlanChoice& choice) {
    FixedSizes fixed;
    for (const auto& [stage, sizes] : whole.telling_tiles()) fixed[stage] = {sizes};
    if (choice.in_phases && !all.choice.in_phases)
      fixed.merge(plain_tile_sizes(all.problem, all.tuning, all.machine, /*in_phases=*/true));
    for (int stage = 0; stage < std::ssize(all.problem.stages); ++stage) fixed.emplace(stage, all.layout.sizes(stage));
    return fixed;
  };
  PlanChoice choice{
      std::make_unique<Problem>(std::move(window.plan), all.problem.sizes, all.program.item_types, &all.problem),
      all.choice.stages, in_phases && window.suits_phases, all.choice.reason};
  state_ = std::make_unique<State>(all.program, std::make_shared<Signature>(std::move(window.signature)),
                                   std::move(choice), all.tuning, all.machine, all.rank, all.offload, fix);
}

Execution::~Execution() = default;

const Signature& Execution::signature() const { return *state_->signature; }

const TileGraph& Execution::graph() const { return state_->layout.graph(); }

bool Execution::in_phases() const { return state_->choice.in_phases; }

std::vector<StridedBox> Execution::needed_indices(int input) const { return state_->arrays.needed_indices(input); }

std::vector<StridedBox> Execution::stored_indices(int output) const { return state_->arrays.stored_indices(output); }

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

std::vector<bool> Execution::rounding_items() const {
  std::vector<bool> rounding;
  for (const ItemPlan& item : state_->problem.plan.items)
    rounding.push_back(loses_bits(item, state_->program.item_types));
  return rounding;
}

std::map<int, std::vector<Index>> Execution::telling_tiles() const {
  const std::vector<bool> rounding = rounding_items();
  std::map<int, std::vector<Index>> tiles;
  for (int stage = 0; stage < std::ssize(state_->problem.stages); ++stage) {
    const StagePlan& plan = state_->problem.plan.stages[stage];
    if (!plan.coarse.steps.empty() || writes_any(plan, rounding)) tiles[stage] = state_->layout.sizes(stage).sizes;
  }
  return tiles;
}

double Execution::array_bytes() const {
  return (state_->shapes ? *state_->shapes : ArrayShapes(state_->problem, state_->arrays)).allocated_bytes();
}

double Execution::predicted_bytes() const {
  const std::optional<double> in_phases = bytes_in_phases(state_->explained());
  return in_phases ? *in_phases : Prediction(state_->layout).run.live_bytes;
}

Execution::SumOrders Execution::sum_orders() const {
  const Plan& plan = state_->problem.plan;
  const std::vector<bool> rounding = rounding_items();
  SumOrders orders;
  for (int index = 0; index < std::ssize(plan.stages); ++index) {
    const StageSpace& stage = state_->problem.stages[index];
    if (stage.pieces.empty() || !writes_any(*stage.plan, rounding)) continue;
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
