#include "dataflow/frontier.hpp"

#include <bit>

#include "messages/waiting_sums.hpp"

namespace cnc {
namespace {

constexpr int tiles_per_look = 32;
constexpr std::size_t most_spare = 256;
constexpr Index long_tile = 1 << 14;  // Steps. The order of such tiles matters more than which cache they find.
constexpr int most_bucket_bits = 17;

std::size_t bucket_count(const TileGraph& graph) {
  double tiles = 1;
  for (int stage = 0; stage < graph.stages(); ++stage) tiles += volume(graph.tiling(stage).indices());
  return std::bit_ceil(static_cast<std::size_t>(std::min<double>(tiles, 1 << most_bucket_bits)));
}

}  // namespace

Frontier::Frontier(const RunContext& run, Pool& pool, int workers)
    : run_(run),
      pool_(pool),
      graph_(run.graph),
      rank_(run.rank),
      waiting_(bucket_count(graph_)),
      ready_(graph_, workers) {
  for (int worker = 0; worker < workers; ++worker) workers_.emplace_back(graph_);
  for (int stage = 0; stage < graph_.stages(); ++stage) {
    if (Tile cursor{.stage = stage}; advance_cursor(cursor, /*first=*/true)) cursors_.push_back(cursor);
  }
  if (cursors_.empty()) total_ = 0;
}

// `place` sets the task's tile.
std::unique_ptr<Task> Frontier::fresh_task(Worker& worker, const auto& place) const {
  if (worker.spare.empty()) worker.spare.push_back(std::make_unique<Task>());
  std::unique_ptr<Task> task = std::move(worker.spare.back());
  worker.spare.pop_back();
  place(task->tile);
  task->compacted = 0;
  task->urgency = graph_.tiling(task->tile.stage).urgency(task->tile.index);
  task->missing = worker.graph.count_predecessors(task->tile);
  return task;
}

// Neighbouring tiles share a cache line, and tiles a power of two apart still spread.
Frontier::Bucket& Frontier::bucket_of(int stage, Index number) {
  const auto bits = static_cast<std::size_t>(number);
  const std::size_t hash =
      bits + ((((bits >> most_bucket_bits) + stage * std::size_t{1021}) * 0x9e3779b97f4a7c15U) >> 40);
  return waiting_[hash & (waiting_.size() - 1)];
}

std::unique_ptr<Task>& Frontier::place_of(Bucket& bucket, int stage, Index number) {
  std::unique_ptr<Task>* place = &bucket.first;
  while (*place && ((*place)->tile.number != number || (*place)->tile.stage != stage)) place = &(*place)->next;
  return *place;
}

// Other workers may signal the task meanwhile. It cannot start, since the caller has not yet counted its own signal.
void Frontier::compact(Task& task, Bucket& bucket, tbb::spin_mutex::scoped_lock& lock) {
  std::vector<Delivery> taken = std::exchange(task.deliveries, {});
  lock.release();
  compact_sums(run_, taken, pool_);
  lock.acquire(bucket.mutex);
  task.compacted = taken.size();
  std::ranges::move(task.deliveries, std::back_inserter(taken));
  task.deliveries = std::move(taken);
}

// The first signal counts a tile's predecessors.
void Frontier::count_down(Worker& worker, Signals& signals) {
  std::size_t delivery = 0;
  for (std::size_t edge = 0; edge < signals.edges.size(); ++edge) {
    const Tile& tile = signals.edges[edge].tile;
    const Index count = signals.edges[edge].count;
    Bucket& bucket = bucket_of(tile.stage, tile.number);
    tbb::spin_mutex::scoped_lock lock(bucket.mutex);
    std::unique_ptr<Task>* place = &place_of(bucket, tile.stage, tile.number);
    if (!*place) *place = fresh_task(worker, [&](Tile& own) { own = tile; });
    Task& task = **place;
    for (; delivery < signals.ends[edge]; ++delivery)
      task.deliveries.push_back(std::move(signals.deliveries[delivery]));
    if (is_worth_compacting(task.deliveries.size(), task.compacted) && task.missing > count &&
        can_compact_sums(run_, tile.stage)) {
      compact(task, bucket, lock);
      place = &place_of(bucket, tile.stage, tile.number);
    }
    task.missing -= count;
    if (task.missing == 0) worker.released.push_back(std::exchange(*place, std::move(task.next)));
  }
}

void Frontier::count_down(Worker& worker, const Tile& producer, Handoff& handoff) {
  const Index number = producer.number + handoff.successor->numbers;
  Bucket& bucket = bucket_of(producer.stage, number);
  const tbb::spin_mutex::scoped_lock lock(bucket.mutex);
  std::unique_ptr<Task>& place = place_of(bucket, producer.stage, number);
  if (!place) place = fresh_task(worker, [&](Tile& own) { handoff.successor->place_after(producer, own); });
  Task& task = *place;
  if (task.missing == 2) task.prefetch();
  task.handovers.push_back(std::move(handoff.handover));
  if (--task.missing == 0) worker.released.push_back(std::exchange(place, std::move(task.next)));
}

void Frontier::signal(int worker, Signals& signals) {
  count_down(workers_[worker], signals);
  ready_.add(worker, workers_[worker].released);
}

std::unique_ptr<Task> Frontier::take(int worker) { return take(worker, /*compares=*/true); }

std::unique_ptr<Task> Frontier::take(int worker, bool compares) {
  std::unique_ptr<Task> task = ready_.take(worker, workers_[worker].released, compares);
  workers_[worker].running.store(task != nullptr, std::memory_order_relaxed);
  return task;
}

std::unique_ptr<Task> Frontier::finish(int worker, std::unique_ptr<Task> task, TileResult& result) {
  Worker& own = workers_[worker];
  for (Handoff& handoff : result.handoffs) count_down(own, task->tile, handoff);
  if (own.spare.size() < most_spare) own.spare.push_back(std::move(task));
  count_down(own, result.signals);
  own.done.store(own.done.load(std::memory_order_relaxed) + 1, std::memory_order_release);
  return take(worker, /*compares=*/result.steps >= long_tile);
}

bool Frontier::advance_cursor(Tile& cursor, bool first) const {
  const Tiling& tiling = graph_.tiling(cursor.stage);
  for (bool found = first ? tiling.first(cursor.index, tiling.indices(), rank_)
                          : tiling.next(cursor.index, tiling.indices(), rank_);
       found; found = tiling.next(cursor.index, tiling.indices(), rank_)) {
    if (const std::optional<Tile> tile = graph_.tile(cursor.stage, cursor.index)) {
      cursor = *tile;
      return true;
    }
  }
  return false;
}

bool Frontier::look_for_sources(int worker) {
  if (total_.load(std::memory_order_relaxed) >= 0) return false;
  const std::unique_lock searching(search_mutex_, std::try_to_lock);
  if (!searching) return false;

  Worker& own = workers_[worker];
  for (int looked = 0; looked < tiles_per_look && own.released.empty() && !cursors_.empty(); ++looked, ++passed_) {
    const auto cursor =
        std::ranges::min_element(cursors_, [&](const Tile& a, const Tile& b) { return graph_.before(a, b); });
    const std::vector<Share>& shares = graph_.tiling(cursor->stage).shares();
    if (own.graph.is_source(*cursor)) {
      own.released.push_back(fresh_task(own, [&](Tile& tile) { tile = *cursor; }));
    } else if (!shares.empty() && shares.back().parts == 1) {
      const Index run = own.graph.waiting_run(*cursor);
      cursor->index[shares.size() - 1] += run;
      passed_ += run;
    }
    if (!advance_cursor(*cursor, /*first=*/false)) cursors_.erase(cursor);
  }
  ready_.add_sources(worker, own.released);
  if (cursors_.empty()) total_ = passed_;
  return true;
}

bool Frontier::any_running() const {
  return std::ranges::any_of(workers_,
                             [](const Worker& worker) { return worker.running.load(std::memory_order_relaxed); });
}

bool Frontier::all_done() const {
  Index left = total_.load(std::memory_order_acquire);
  if (left < 0 || any_running()) return false;
  for (const Worker& worker : workers_) left -= worker.done.load(std::memory_order_acquire);
  return left == 0;
}

}  // namespace cnc
