#include "dataflow/frontier.hpp"

#include <bit>

#include "dataflow/waiting_sums.hpp"

namespace cnc {
namespace {

constexpr int tiles_per_look = 32;
constexpr std::size_t most_spare = 256;
constexpr std::size_t fewest_compacted = 16;  // Deliveries.
constexpr int most_bucket_bits = 17;

std::size_t bucket_count(const TileGraph& graph) {
  double tiles = 1;
  for (int stage = 0; stage < graph.stages(); ++stage) tiles += volume(graph.tiling(stage).indices());
  return std::bit_ceil(static_cast<std::size_t>(std::min<double>(tiles, 1 << most_bucket_bits)));
}

// Neighbouring tiles share a cache line, and tiles a power of two apart still spread.
std::size_t hash(const Tile& tile) {
  const auto number = static_cast<std::size_t>(tile.number);
  return number + ((((number >> most_bucket_bits) + tile.stage * std::size_t{1021}) * 0x9e3779b97f4a7c15U) >> 40);
}

}  // namespace

Frontier::Frontier(const RunContext& run, Pool& pool, int workers)
    : run_(run), pool_(pool), graph_(run.graph), rank_(run.rank), waiting_(bucket_count(graph_)) {
  for (int worker = 0; worker < workers; ++worker) workers_.emplace_back(graph_);
  for (int stage = 0; stage < graph_.stages(); ++stage) {
    if (Tile cursor{.stage = stage}; advance_cursor(cursor, /*first=*/true)) cursors_.push_back(cursor);
  }
  if (cursors_.empty()) total_ = 0;
}

// A consumer goes before its producer's siblings, which frees memory while it is still in cache.
bool Frontier::less_urgent(const Task& a, const Task& b) const {
  return a.tile.stage == b.tile.stage ? a.urgency > b.urgency
                                      : graph_.before(b.tile, a.tile, /*later_stage_first=*/true);
}

std::unique_ptr<Task> Frontier::fresh_task(Worker& worker, const Tile& tile) const {
  if (worker.spare.empty()) worker.spare.push_back(std::make_unique<Task>());
  std::unique_ptr<Task> task = std::move(worker.spare.back());
  worker.spare.pop_back();
  task->tile = tile;
  task->compacted = 0;
  task->urgency = graph_.tiling(tile.stage).urgency(tile.index);
  return task;
}

std::unique_ptr<Task>& Frontier::place_of(Bucket& bucket, const Tile& tile) {
  std::unique_ptr<Task>* place = &bucket.first;
  while (*place && ((*place)->tile.number != tile.number || (*place)->tile.stage != tile.stage))
    place = &(*place)->next;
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
    Bucket& bucket = waiting_[hash(tile) & (waiting_.size() - 1)];
    tbb::spin_mutex::scoped_lock lock(bucket.mutex);
    std::unique_ptr<Task>* place = &place_of(bucket, tile);
    if (!*place) {
      *place = fresh_task(worker, tile);
      (*place)->missing = worker.graph.count_predecessors(tile);
    }
    Task& task = **place;
    for (; delivery < signals.ends[edge]; ++delivery)
      task.deliveries.push_back(std::move(signals.deliveries[delivery]));
    // Waiting until the list has doubled keeps the cost of each delivery constant.
    if (task.deliveries.size() >= 2 * task.compacted + fewest_compacted && task.missing > 1 &&
        can_compact_sums(run_, tile.stage)) {
      compact(task, bucket, lock);
      place = &place_of(bucket, tile);
    }
    if (--task.missing == 0) worker.released.push_back(std::exchange(*place, std::move(task.next)));
  }
}

// Shares the worker's released tasks and, if it is taking, gives it the most urgent of all.
std::unique_ptr<Task> Frontier::exchange(Worker& worker, bool taking) {
  if (worker.released.empty() && (!taking || ready() == 0)) return nullptr;
  const auto order = [this](const auto& a, const auto& b) { return less_urgent(*a, *b); };
  const tbb::spin_mutex::scoped_lock lock(ready_mutex_);
  for (std::unique_ptr<Task>& task : worker.released) {
    ready_.push_back(std::move(task));
    std::ranges::push_heap(ready_, order);
  }
  worker.released.clear();

  std::unique_ptr<Task> taken;
  if (taking && !ready_.empty()) {
    std::ranges::pop_heap(ready_, order);
    taken = std::move(ready_.back());
    ready_.pop_back();
  }
  if (!ready_.empty()) {
    top_stage_.store(ready_.front()->tile.stage, std::memory_order_relaxed);
    top_urgency_.store(ready_.front()->urgency, std::memory_order_relaxed);
  }
  ready_count_.store(std::ssize(ready_), std::memory_order_relaxed);
  return taken;
}

void Frontier::signal(int worker, Signals& signals) {
  count_down(workers_[worker], signals);
  exchange(workers_[worker], /*taking=*/false);
}

std::unique_ptr<Task> Frontier::take(int worker) {
  std::unique_ptr<Task> task = exchange(workers_[worker], /*taking=*/true);
  workers_[worker].running.store(task != nullptr, std::memory_order_relaxed);
  return task;
}

std::unique_ptr<Task> Frontier::finish(int worker, std::unique_ptr<Task> task, Signals& signals) {
  Worker& own = workers_[worker];
  if (own.spare.size() < most_spare) own.spare.push_back(std::move(task));
  count_down(own, signals);
  own.done.store(own.done.load(std::memory_order_relaxed) + 1, std::memory_order_release);

  // A lone successor that the heap would hand straight back never enters it.
  const bool goes_first = own.released.size() == 1 &&
                          (ready() == 0 || (own.released[0]->tile.stage == top_stage_.load(std::memory_order_relaxed) &&
                                            own.released[0]->urgency < top_urgency_.load(std::memory_order_relaxed)));
  if (!goes_first) return take(worker);
  task = std::move(own.released[0]);
  own.released.clear();
  return task;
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
      own.released.push_back(fresh_task(own, *cursor));
    } else if (!shares.empty() && shares.back().parts == 1) {
      const Index run = own.graph.waiting_run(*cursor);
      cursor->index[shares.size() - 1] += run;
      passed_ += run;
    }
    if (!advance_cursor(*cursor, /*first=*/false)) cursors_.erase(cursor);
  }
  exchange(own, /*taking=*/false);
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
