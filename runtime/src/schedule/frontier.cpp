#include "schedule/frontier.hpp"

namespace cnc {
namespace {

constexpr int tiles_per_look = 32;

// Added to a task's count until its predecessors have been counted.
constexpr Index uncounted = unbounded;

// Only one thread at a time changes these counters.
void add(std::atomic<Index>& counter, Index amount) {
  counter.store(counter.load(std::memory_order_relaxed) + amount, std::memory_order_release);
}

}  // namespace

Frontier::Frontier(const TileGraph& graph, int rank) : graph_(graph), rank_(rank) {
  for (int stage = 0; stage < graph.stages(); ++stage) {
    if (Tile cursor{.stage = stage}; advance_cursor(cursor, /*first=*/true)) cursors_.push_back(cursor);
  }
  if (cursors_.empty()) total_ = 0;
}

// A consumer goes before its producer's siblings, which frees memory while it is still in cache.
bool Frontier::less_urgent(const Task& a, const Task& b) const {
  return a.tile.stage == b.tile.stage ? a.urgency > b.urgency
                                      : graph_.before(b.tile, a.tile, /*later_stage_first=*/true);
}

std::unique_ptr<Task> Frontier::fresh_task(const Tile& tile) {
  if (spare_.empty()) spare_.push_back(std::make_unique<Task>());
  std::unique_ptr<Task> task = std::move(spare_.back());
  spare_.pop_back();
  task->tile = tile;
  task->urgency = graph_.tiling(tile.stage).urgency(tile.index);
  task->missing = uncounted;
  return task;
}

void Frontier::push(std::unique_ptr<Task> task) {
  ready_.push_back(std::move(task));
  std::ranges::push_heap(ready_, [this](const auto& a, const auto& b) { return less_urgent(*a, *b); });
  add(ready_count_, 1);
}

std::unique_ptr<Task> Frontier::pop() {
  if (ready_.empty()) return nullptr;
  std::ranges::pop_heap(ready_, [this](const auto& a, const auto& b) { return less_urgent(*a, *b); });
  std::unique_ptr<Task> task = std::move(ready_.back());
  ready_.pop_back();
  add(running_, 1);
  add(ready_count_, -1);
  return task;
}

// The first signal counts a tile's predecessors, outside the lock.
void Frontier::signal(Signals& signals, Lock& lock) {
  thread_local std::vector<std::pair<const Tile*, Index>> newcomers;
  newcomers.clear();
  const auto count_down = [&](auto entry, Index amount) {
    entry->second->missing -= amount;
    if (entry->second->missing > 0) return;
    push(std::move(entry->second));
    waiting_.erase(entry);
  };

  std::size_t delivery = 0;
  for (std::size_t edge = 0; edge < signals.edges.size(); ++edge) {
    const Tile& tile = signals.edges[edge].tile;
    const auto [entry, fresh] = waiting_.try_emplace({tile.stage, tile.number});
    if (fresh) {
      entry->second = fresh_task(tile);
      newcomers.emplace_back(&tile, 0);
    }
    for (; delivery < signals.ends[edge]; ++delivery)
      entry->second->deliveries.push_back(std::move(signals.deliveries[delivery]));
    count_down(entry, 1);
  }
  if (newcomers.empty()) return;

  lock.release();
  for (auto& [tile, predecessors] : newcomers) predecessors = graph_.count_predecessors(*tile);
  lock.acquire(mutex_);
  for (const auto& [tile, predecessors] : newcomers)
    count_down(waiting_.find({tile->stage, tile->number}), uncounted - predecessors);
}

void Frontier::signal(Signals& signals) {
  Lock lock(mutex_);
  signal(signals, lock);
}

std::unique_ptr<Task> Frontier::take() {
  if (ready() == 0) return nullptr;
  const Lock lock(mutex_);
  return pop();
}

std::unique_ptr<Task> Frontier::finish(std::unique_ptr<Task> task, Signals& signals) {
  Lock lock(mutex_);
  spare_.push_back(std::move(task));
  signal(signals, lock);
  add(done_, 1);
  add(running_, -1);
  return pop();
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

bool Frontier::look_for_sources() {
  if (total_.load(std::memory_order_relaxed) >= 0) return false;
  const std::unique_lock searching(search_mutex_, std::try_to_lock);
  if (!searching) return false;

  bool found = false;
  for (int looked = 0; looked < tiles_per_look && !found && !cursors_.empty(); ++looked, ++passed_) {
    const auto cursor =
        std::ranges::min_element(cursors_, [&](const Tile& a, const Tile& b) { return graph_.before(a, b); });
    found = graph_.is_source(*cursor);
    if (found) {
      const Lock lock(mutex_);
      push(fresh_task(*cursor));
    }
    if (!advance_cursor(*cursor, /*first=*/false)) cursors_.erase(cursor);
  }
  if (cursors_.empty()) total_ = passed_;
  return true;
}

bool Frontier::all_done() const {
  return done_.load(std::memory_order_acquire) == total_.load(std::memory_order_acquire);
}

}  // namespace cnc
