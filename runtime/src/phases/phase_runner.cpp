#include "phases/phase_runner.hpp"

#include "model/errors.hpp"

namespace cnc {

PhaseRunner::PhaseRunner(const RunContext& run, const Settings& settings, const RunControl& control,
                         const ArrayShapes& shapes, const ItemArrays& arrays, SparseSums& sparse, Pool& pool,
                         std::chrono::steady_clock::time_point start)
    : run_(run),
      problem_(run.graph.problem()),
      settings_(settings),
      control_(control),
      shapes_(shapes),
      arrays_(arrays),
      sparse_(sparse),
      pool_(pool),
      start_(start),
      lanes_(settings.threads) {
  std::size_t most_buffers = 0;
  for (int stage = 0; stage < run.graph.stages(); ++stage) {
    traits_.emplace_back(tiling(stage), problem_.plan, shapes, settings.given_sizes[stage]);
    most_buffers = std::max(most_buffers, traits_.back().buffers.size());
  }
  for (Lane& lane : lanes_) {
    for (const StageTraits& stage : traits_)
      lane.frames.push_back(
          {std::vector<Buffer>(stage.buffers.size()), std::vector<const View*>(stage.buffers.size())});
    lane.leaves.resize(most_buffers);
  }
}

double PhaseRunner::now() const {
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start_).count();
}

Adder PhaseRunner::adder_for(const BufferTraits& buffer) const {
  return {pool_, run_.program.reducers[problem_.plan.items[buffer.item].reducer], problem_.element_sizes[buffer.item]};
}

void PhaseRunner::open(const Phase& phase, AxisSet shared, OpenPhase& opened) const {
  static_cast<Phase&>(opened) = phase;
  const StageTraits& stage = traits_[phase.stage];
  if (opened.uses.size() < stage.buffers.size()) opened.uses.resize(stage.buffers.size());
  for (std::size_t index = 0; index < stage.buffers.size(); ++index) {
    const BufferTraits& buffer = stage.buffers[index];
    const BufferPlan& plan = problem_.plan.stages[phase.stage].buffers[index];
    OpenPhase::Use& use = opened.uses[index];
    use.slot = 0;
    if (buffer.array != nullptr && buffer.array->slots > 1) {
      Point cell{};
      for (std::size_t dimension = 0; dimension < plan.slice.size(); ++dimension)
        if (plan.reach[dimension].axis < 0)
          cell[dimension] = evaluate(plan.slice[dimension], problem_.sizes, phase.box.lo);
      use.slot = shapes_.slot_of(buffer.item, cell);
    }
    use.apart =
        buffer.reduces && (buffer.rounds ? !plan.alone || (buffer.reduced & stage.several_tiles).any()
                                         : shared.any() && (!plan.exclusive || (buffer.reduced & shared).any()));
    if (use.apart && !use.sums) use.sums = std::make_unique<PrivateSums>(settings_.threads);
  }
}

void PhaseRunner::close(const OpenPhase& phase) const {
  const std::vector<BufferTraits>& buffers = traits_[phase.stage].buffers;
  for (std::size_t index = 0; index < buffers.size(); ++index) {
    const OpenPhase::Use& use = phase.uses[index];
    if (!use.apart) continue;
    use.sums->flush(arrays_.view(buffers[index].item, use.slot), adder_for(buffers[index]));
    sparse_.mark_all(buffers[index].item, use.slot);
  }
}

// Empty if the points write nothing.
SuperItem PhaseRunner::fresh_sums(int stage, int buffer, const Box& points) const {
  const BufferTraits& traits = traits_[stage].buffers[buffer];
  const BufferSpace& space = problem_.stages[stage].buffers[buffer];
  if (traits.array->box.rank == 0) {  // One number, which needs no search.
    SuperItem block = adder_for(traits).identities(uniform_box(space.rank, 0, 0));
    block.view.stride = {};
    return block;
  }
  const Hull cells = written_cells(space.writes, points);
  return cells.any ? adder_for(traits).identities(cells.box, space.plan->unit_dimension) : SuperItem{};
}

void PhaseRunner::reset_combined(const OpenPhase& phase, int buffer, const Box& box) const {
  const StageTraits& stage = traits_[phase.stage];
  const BufferTraits& traits = stage.buffers[buffer];
  const View& view = arrays_.view(traits.item, phase.uses[buffer].slot);
  const Adder adder = adder_for(traits);
  if (traits.array->box.rank == 0 && stage.rectangular && stage.combines_only && stage.buffers.size() == 2) {
    adder.reducer.reset(view.data, 1);
    return;
  }
  for (const Relation& read : problem_.stages[phase.stage].buffers[buffer].reads)
    read.scan(view.box, {}, box,
              [&](const Box& cells) { reset_cells(view, cells, adder.element_size, adder.reducer); });
}

void PhaseRunner::count(int worker, int stage, const Point& index, Index steps, double start) {
  Lane& lane = lanes_[worker];
  lane.steps.store(lane.steps.load(std::memory_order_relaxed) + steps, std::memory_order_relaxed);
  lane.calls += steps > 0 ? 1 : 0;
  if (control_.trace)
    lane.trace.push_back(
        {0, worker, stage, {index.begin(), index.begin() + tiling(stage).indices().rank}, steps, start, now()});
  if (worker > 0 || !control_.progress) return;
  double done = 0;
  for (const Lane& each : lanes_) done += static_cast<double>(each.steps.load(std::memory_order_relaxed));
  control_.progress(std::min(done / std::max(settings_.expected_steps, 1.0), 0.99));
}

void PhaseRunner::call_kernel(int worker, const OpenPhase& phase, const Point& index, const Box& box) {
  if (control_.interrupt != nullptr && control_.interrupt->load(std::memory_order_relaxed))
    throw RunError("interrupted");
  Lane& lane = lanes_[worker];
  const std::vector<BufferTraits>& buffers = traits_[phase.stage].buffers;
  Frame& frame = lane.frames[phase.stage];
  const double start = control_.trace ? now() : 0;
  for (int buffer = 0; buffer < std::ssize(buffers); ++buffer) {
    const OpenPhase::Use& use = phase.uses[buffer];
    View& view = frame.buffers[buffer];
    const View*& source = frame.sources[buffer];
    if (use.apart) {
      const bool rounds = buffers[buffer].rounds;
      SuperItem& block = rounds ? lane.leaves[buffer] : use.sums->block_of(worker);
      if (!block.memory) block = fresh_sums(phase.stage, buffer, rounds ? box : phase.box);
      view = block.view;
      source = nullptr;
      frame.buffers[buffer].marks = nullptr;
    } else if (buffers[buffer].array != nullptr) {
      const View* const own = &arrays_.view(buffers[buffer].item, use.slot);
      if (std::exchange(source, own) == own) continue;
      view = *own;
      frame.buffers[buffer].marks = buffers[buffer].reduces ? sparse_.marks(buffers[buffer].item, use.slot) : nullptr;
    }
  }
  const Index steps = run_.stages[phase.stage].run({&run_.arguments, &box, frame.buffers.data(), nullptr});
  for (int buffer = 0; buffer < std::ssize(buffers); ++buffer) {
    if (buffers[buffer].resets) reset_combined(phase, buffer, box);
  }
  count(worker, phase.stage, index, steps, start);
}

void PhaseRunner::run(int worker, const OpenPhase& phase, Box box) {
  const StageTraits& stage = traits_[phase.stage];
  const Tiling& tiles = tiling(phase.stage);
  if (!intersect(box, phase.box)) return;
  if (stage.several_tiles.none() && !stage.rounds && !control_.trace) {  // The whole cost of a short round.
    call_kernel(worker, phase, box.lo, box);
    return;
  }
  const Box indices = tiles.indices_of(box);
  const auto run_index = [&](const Point& index) {
    Box points = tiles.points_of(index);
    const bool any = intersect(points, box) && (stage.rectangular || tiles.space().clip(points));
    if (any) call_kernel(worker, phase, index, points);
    for (int buffer = 0; buffer < std::ssize(stage.buffers); ++buffer) {
      const BufferTraits& traits = stage.buffers[buffer];
      if (!phase.uses[buffer].apart || !traits.rounds) continue;
      // A tile without points is a leaf too, or its subtree would never be whole.
      Summand leaf{sum_place(tiles, traits.reduced, index), std::exchange(lanes_[worker].leaves[buffer], {}), true};
      phase.uses[buffer].sums->add_leaf(worker, std::move(leaf), adder_for(traits));
    }
  };
  constexpr double few_tiles = 4096;  // More may be a thin set in a huge box, which only a search can cross.
  Point index = indices.lo;
  if (stage.rectangular || volume(indices) <= few_tiles) {
    do {
      run_index(index);
    } while (advance(index, indices));
    return;
  }
  for (bool found = tiles.first(index, indices); found; found = tiles.next(index, indices)) run_index(index);
}

void PhaseRunner::report(RankOutcome& outcome) {
  for (Lane& lane : lanes_) {
    outcome.statistics.steps += lane.steps;
    outcome.statistics.super_steps += lane.calls;
    std::ranges::move(lane.trace, std::back_inserter(outcome.trace));
  }
}

}  // namespace cnc
