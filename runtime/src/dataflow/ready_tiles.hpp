// The tiles that wait for nothing. Each worker has a heap of its own, so that what it releases stays near its cache.
#pragma once

#include <tbb/spin_mutex.h>

#include <atomic>
#include <deque>

#include "dataflow/task.hpp"
#include "dataflow/topology.hpp"

namespace cnc {

class ReadyTiles {
 public:
  using Tasks = std::vector<std::unique_ptr<Task>>;

  ReadyTiles(const TileGraph& graph, int workers);

  // Both empty `tasks`, and `add_sources` gives each to a worker on the memory node that holds its part of the arrays.
  void add(int worker, Tasks& tasks);
  void add_sources(int worker, Tasks& tasks);

  // The worker's most urgent tile, with those that it has `released`; or else another worker's, or null. If it
  // `compares`, it also takes a neighbour's that is more urgent, which pays where tiles are long.
  std::unique_ptr<Task> take(int worker, Tasks& released, bool compares);

  [[nodiscard]] bool any() const;

 private:
  struct alignas(cache_line) Heap {
    tbb::spin_mutex mutex;
    Tasks tasks;

    // For a glance without the lock.
    std::atomic<int> top_stage = no_stage;
    std::atomic<Index> top_urgency = 0;

    alignas(cache_line) int turn = 0;  // Only its worker uses it.
  };

  static constexpr int no_stage = -1;

  static bool is_empty(const Heap& heap) { return heap.top_stage.load(std::memory_order_relaxed) == no_stage; }
  [[nodiscard]] bool less_urgent(const Task& a, const Task& b) const;

  // These need the heap's lock.
  void push(Heap& heap, Tasks& tasks) const;
  std::unique_ptr<Task> pop(Heap& heap) const;
  static void publish(Heap& heap);

  // The top of that worker's heap, unless it is no more urgent than `rival`.
  std::unique_ptr<Task> steal(int victim, const Task* rival);
  std::unique_ptr<Task> steal_nearest(int worker);

  const TileGraph& graph_;
  Topology topology_;
  std::vector<Heap> heaps_;
};

}  // namespace cnc
