#include "dataflow/engine.hpp"

#include <chrono>

#include "dataflow/frontier.hpp"
#include "dataflow/library_threads.hpp"
#include "dataflow/offload.hpp"
#include "dataflow/workers.hpp"

namespace cnc {
namespace {

using Clock = std::chrono::steady_clock;

class Engine {
 public:
  Engine(const RunContext& run, const EngineSettings& settings, const RunControl& control, const Communicator* world)
      : run_(run),
        settings_(settings),
        control_(control),
        courier_(world == nullptr ? nullptr
                                  : std::make_unique<Courier>(run, settings.courier, *world, pool_, control.trace)),
        frontier_(run, pool_, settings.threads),
        lanes_(settings.threads) {}

  RankOutcome run() {
    const SerialLibraries outermost;  // Some of their settings are the whole process's.

    if (run_.offload != nullptr) guarded([&] { run_.offload->start(start_, pool_, control_.trace); });
    // Any one worker can finish the run alone, so it is safe however many threads oneTBB grants.
    run_workers(settings_.threads, [&](int thread) { guarded([&] { work(thread); }); });
    if (run_.offload != nullptr) guarded([&] { run_.offload->finish(); });

    RankOutcome outcome{.failure = failure_};
    outcome.statistics.seconds = now();
    outcome.statistics.peak_bytes = pool_.peak_bytes();
    if (run_.offload != nullptr) run_.offload->report(outcome.statistics, outcome.trace);
    for (Lane& lane : lanes_) {
      outcome.statistics.steps += lane.steps;
      outcome.statistics.super_steps += lane.super_steps;
      outcome.statistics.coarse_steps += lane.coarse_steps;
      std::ranges::move(lane.trace, std::back_inserter(outcome.trace));
    }
    if (courier_) courier_->close(failure_.has_value(), outcome.statistics, outcome.messages);
    return outcome;
  }

 private:
  struct alignas(cache_line) Lane {
    std::atomic<Index> steps = 0;
    Index super_steps = 0;
    Index coarse_steps = 0;
    std::vector<TraceEvent> trace;
  };

  [[nodiscard]] double now() const { return std::chrono::duration<double>(Clock::now() - start_).count(); }

  [[nodiscard]] OnDemand* on_demand() const { return courier_ ? courier_->on_demand() : nullptr; }

  void fail(const std::string& message) {
    if (!failed_.exchange(true)) failure_ = message;
  }

  void guarded(const std::function<void()>& work) {
    const std::optional<std::string> failure = failure_of(work, pool_);
    // A step that waits for a rank which has failed is not at fault itself.
    if (failure && (on_demand() == nullptr || !on_demand()->aborted())) fail(*failure);
  }

  [[nodiscard]] bool stopped() {
    if (control_.interrupt != nullptr && control_.interrupt->load(std::memory_order_relaxed)) fail("interrupted");
    return failed_.load(std::memory_order_relaxed) || (courier_ && courier_->aborted());
  }

  [[nodiscard]] bool over_limit() const { return pool_.live_bytes() > settings_.soft_limit; }

  bool receive(int thread, Signals& signals, bool busy) {
    bool received = on_demand() != nullptr && on_demand()->serve();
    while (courier_->receive(signals, busy && over_limit())) {
      frontier_.signal(thread, signals);
      received = true;
      busy = busy || frontier_.any_ready();
    }
    return received;
  }

  void report_progress() {
    double steps = 0;
    for (const Lane& lane : lanes_) steps += static_cast<double>(lane.steps.load(std::memory_order_relaxed));
    control_.progress(std::min(steps / std::max(settings_.expected_steps, 1.0), 0.99));
  }

  void run_task(int thread, Task& task, TileRunner& runner, TileResult& result) {
    Lane& lane = lanes_[thread];
    const double start = control_.trace ? now() : 0;
    runner.run(task, result);
    lane.steps.store(lane.steps.load(std::memory_order_relaxed) + result.steps, std::memory_order_relaxed);
    lane.super_steps += result.steps > 0 ? 1 : 0;
    lane.coarse_steps += result.coarse ? 1 : 0;
    if (courier_) courier_->send(task.tile, result.shipments, result.signals);
    if (control_.trace) {
      const auto index = std::span(task.tile.index).first(run_.graph.tiling(task.tile.stage).indices().rank);
      lane.trace.push_back(
          {run_.rank, thread, task.tile.stage, {index.begin(), index.end()}, result.steps, start, now()});
    }
    if (thread == 0 && control_.progress) report_progress();
  }

  void work(int thread) {
    const SerialLibraries serial;
    const Pool::ThreadCache cache(pool_, settings_.soft_limit / (8 * Index{settings_.threads}));
    TileRunner runner(run_, frontier_.graph_of(thread), faces_, pool_, courier_.get());
    TileResult result;
    std::unique_ptr<Task> task;
    for (int idle_rounds = 0; !stopped();) {
      if (courier_ && receive(thread, result.signals, task || frontier_.any_ready())) idle_rounds = 0;
      const bool held_back = courier_ && courier_->held_back();
      if (!task && !held_back) task = frontier_.take(thread);
      if (task && !held_back) {
        run_task(thread, *task, runner, result);
        task = frontier_.finish(thread, std::move(task), result);
        idle_rounds = 0;
      } else if (!held_back && !(over_limit() && frontier_.any_running()) && frontier_.look_for_sources(thread)) {
        continue;
      } else if (!filled_.load(std::memory_order_relaxed) && !filled_.exchange(true)) {
        run_.arrays.fill(run_.program, run_.arguments);  // Left to the first worker that would be idle.
      } else if (frontier_.all_done() && !(courier_ && courier_->keeps_values())) {
        return;
      } else {
        if (courier_) courier_->flush();
        rest(++idle_rounds);
      }
    }
  }

  const RunContext& run_;
  const EngineSettings& settings_;
  const RunControl& control_;
  Pool pool_;
  std::unique_ptr<Courier> courier_;  // Null on one rank.
  Clock::time_point start_ = Clock::now();
  Faces faces_;
  Frontier frontier_;
  std::vector<Lane> lanes_;
  std::atomic<bool> filled_ = false;
  std::atomic<bool> failed_ = false;
  std::optional<std::string> failure_;
};

}  // namespace

RankOutcome run_tiles(const RunContext& run, const EngineSettings& settings, const RunControl& control,
                      const Communicator* world) {
  return Engine(run, settings, control, world).run();
}

}  // namespace cnc
