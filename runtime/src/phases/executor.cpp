#include "phases/executor.hpp"

#include "dataflow/workers.hpp"
#include "phases/chain.hpp"

namespace cnc {
namespace {

constexpr double surely_wide = 1 << 16;         // So many points fill all bands evenly, whatever a body costs.
constexpr double least_chained_seconds = 2e-6;  // Finding the lags of a shorter phase costs more than it gains.

// Gathers phases into chains where they fit, and runs the others alone.
class Dispatcher {
 public:
  Dispatcher(PhaseRunner& runner, Crew& crew, const ArrayShapes& shapes, const Machine& machine, int stages,
             std::optional<Index> jitter)
      : runner_(runner),
        lone_(runner, crew),
        chain_(runner, crew, shapes, machine, jitter),
        eager_(jitter.has_value()) {
    for (int stage = 0; stage < stages; ++stage) paces_.emplace_back(runner.traits(stage).combines_only);
  }

  void add(const Phase& phase) {
    if (runner_.combines_sparsely(phase.stage)) {
      flush();
      if (runner_.combine_sparsely(phase)) return;
    }
    if (eager_) {
      add_eagerly(phase);
      return;
    }
    Pace& pace = paces_[phase.stage];
    const double seconds = pace.seconds(phase.points);
    if (!chain_.empty()) {
      if (!pace.heavy() && chain_.add_lagging(phase, seconds)) return;
      if ((pace.known() || phase.points == 1) && chain_.put_off(phase, seconds)) return;
      flush();
    }
    if (starts_chain(phase, pace) && chain_.add_lagging(phase, seconds)) {
      pace.skip_sample();
    } else {
      lone_.run(phase, pace);
    }
  }

  void flush() {
    if (chain_.lagging_phases() > 1) {
      chain_.run();
    } else {
      for (std::size_t index = 0; index < chain_.length(); ++index)
        lone_.run(chain_.phase(index), paces_[chain_.phase(index).stage]);
    }
    chain_.clear();
  }

 private:
  // Only a lone phase is timed, so now and then a short one stays out of the chains.
  static bool starts_chain(const Phase& phase, const Pace& pace) {
    if (phase.points >= surely_wide) return !pace.heavy();
    return !pace.wants_sample() && !pace.heavy() && pace.seconds(phase.points) >= least_chained_seconds;
  }

  void add_eagerly(const Phase& phase) {
    if (chain_.add_lagging(phase, 0) || chain_.put_off(phase, 0)) return;
    flush();
    if (!chain_.add_lagging(phase, 0)) lone_.run(phase, paces_[phase.stage]);
  }

  PhaseRunner& runner_;
  LonePhases lone_;
  Chain chain_;
  bool eager_;
  std::vector<Pace> paces_;  // For each stage.
};

}  // namespace

RankOutcome run_phases(const RunContext& run, const ArrayShapes& shapes, const PhaseRunner::Settings& settings,
                       const Machine& machine, const RunControl& control) {
  Pool pool;
  const auto start = std::chrono::steady_clock::now();
  RankOutcome outcome;
  const auto work = [&] {
    SparseSums sparse(run, shapes);
    const ItemArrays arrays(run, shapes, sparse.zeroed_items(), pool);
    PhaseRunner runner(run, settings, control, shapes, arrays, sparse, pool, start);
    Crew crew(settings.threads, pool);
    crew.stand_by([&] {
      arrays.load(crew);
      Dispatcher dispatcher(runner, crew, shapes, machine, run.graph.stages(), settings.jitter);
      for_each_phase(run.graph.problem(), [&](const Phase& phase) { dispatcher.add(phase); });
      dispatcher.flush();
      arrays.store(crew);
    });
    runner.report(outcome);
  };
  outcome.failure = failure_of(work, pool);
  outcome.statistics.seconds = std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
  outcome.statistics.peak_bytes = pool.peak_bytes();
  return outcome;
}

}  // namespace cnc
