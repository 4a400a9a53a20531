#include "dataflow/ready_tiles.hpp"

namespace cnc {

ReadyTiles::ReadyTiles(const TileGraph& graph, int workers) : graph_(graph), topology_(workers), heaps_(workers) {}

// A consumer goes before its producer's siblings, which frees memory while it is still in cache.
bool ReadyTiles::less_urgent(const Task& a, const Task& b) const {
  return a.tile.stage == b.tile.stage ? a.urgency > b.urgency
                                      : graph_.before(b.tile, a.tile, /*later_stage_first=*/true);
}

void ReadyTiles::publish(Heap& heap) {
  heap.top_stage.store(heap.tasks.empty() ? no_stage : heap.tasks.front()->tile.stage, std::memory_order_relaxed);
  if (!heap.tasks.empty()) heap.top_urgency.store(heap.tasks.front()->urgency, std::memory_order_relaxed);
}

void ReadyTiles::push(Heap& heap, Tasks& tasks) const {
  for (std::unique_ptr<Task>& task : tasks) {
    heap.tasks.push_back(std::move(task));
    std::ranges::push_heap(heap.tasks, [this](const auto& a, const auto& b) { return less_urgent(*a, *b); });
  }
  tasks.clear();
}

std::unique_ptr<Task> ReadyTiles::pop(Heap& heap) const {
  if (heap.tasks.empty()) return nullptr;
  std::ranges::pop_heap(heap.tasks, [this](const auto& a, const auto& b) { return less_urgent(*a, *b); });
  std::unique_ptr<Task> top = std::move(heap.tasks.back());
  heap.tasks.pop_back();
  publish(heap);
  return top;
}

void ReadyTiles::add(int worker, Tasks& tasks) {
  if (tasks.empty()) return;
  Heap& heap = heaps_[worker];
  const tbb::spin_mutex::scoped_lock lock(heap.mutex);
  push(heap, tasks);
  publish(heap);
}

// Workers first touch the caller's arrays in even shares of the outermost index, which the longest axis most likely is.
void ReadyTiles::add_sources(int worker, Tasks& tasks) {
  if (tasks.empty() || topology_.nodes().size() == 1) {
    add(worker, tasks);
    return;
  }
  const Tile& tile = tasks.front()->tile;
  const StageSpace& stage = graph_.problem().stages[tile.stage];
  double longest = 0;
  double share = 0;
  for (int axis = stage.sequential; axis < stage.sequential + stage.tiled; ++axis) {
    const auto length = static_cast<double>(extent(stage.bounds, axis));
    if (length <= 2 * longest || extent(graph_.tiling(tile.stage).indices(), axis) == 1) continue;
    longest = length;
    share = static_cast<double>(tile.box.lo[axis] - stage.bounds.lo[axis]) / length;
  }
  add(std::min(static_cast<int>(share * static_cast<double>(heaps_.size())), static_cast<int>(heaps_.size()) - 1),
      tasks);
}

std::unique_ptr<Task> ReadyTiles::steal(int victim, const Task* rival) {
  Heap& heap = heaps_[victim];
  if (is_empty(heap)) return nullptr;
  const tbb::spin_mutex::scoped_lock lock(heap.mutex);
  return rival == nullptr || (!heap.tasks.empty() && less_urgent(*rival, *heap.tasks.front())) ? pop(heap) : nullptr;
}

std::unique_ptr<Task> ReadyTiles::steal_nearest(int worker) {
  const Topology::Node& home = topology_.node_of(worker);
  const auto workers = static_cast<int>(heaps_.size());
  for (int step = 1; step < workers; ++step) {
    const int victim = home.first + (step < home.workers ? (worker - home.first + step) % home.workers : step);
    if (std::unique_ptr<Task> task = steal(victim % workers, nullptr)) return task;
  }
  return nullptr;
}

std::unique_ptr<Task> ReadyTiles::take(int worker, Tasks& released, bool compares) {
  Heap& own = heaps_[worker];
  std::unique_ptr<Task> task;
  // A lone successor that the heap would hand straight back never enters it.
  if (released.size() == 1 &&
      (is_empty(own) || (released[0]->tile.stage == own.top_stage.load(std::memory_order_relaxed) &&
                         released[0]->urgency < own.top_urgency.load(std::memory_order_relaxed)))) {
    task = std::move(released[0]);
    released.clear();
  } else if (!released.empty() || !is_empty(own)) {
    const tbb::spin_mutex::scoped_lock lock(own.mutex);
    push(own, released);
    task = pop(own);
  }
  if (!task) return steal_nearest(worker);
  if (!compares) return task;

  const Topology::Node& home = topology_.node_of(worker);
  if (home.workers == 1) return task;
  own.turn = own.turn % (home.workers - 1) + 1;
  if (std::unique_ptr<Task> better = steal(home.first + (worker - home.first + own.turn) % home.workers, task.get())) {
    released.push_back(std::exchange(task, std::move(better)));
    add(worker, released);
  }
  return task;
}

bool ReadyTiles::any() const { return !std::ranges::all_of(heaps_, is_empty); }

}  // namespace cnc
