// The only part of the tile graph that exists: tiles that have had a signal and have not run.
#pragma once

#include <tbb/spin_mutex.h>

#include <atomic>
#include <memory>
#include <mutex>
#include <unordered_map>
#include <vector>

#include "schedule/routing.hpp"

namespace cnc {

struct Task {
  Tile tile;
  std::vector<Delivery> deliveries;
  Index urgency = 0;
  Index missing = 0;  // Signals.
};

class Frontier {
 public:
  Frontier(const TileGraph& graph, int rank);

  // Counts the signals and moves their deliveries.
  void signal(Signals& signals);

  // The most urgent tile that is ready, or null.
  std::unique_ptr<Task> take();

  // `signal`, then `take`, and `task` is done.
  std::unique_ptr<Task> finish(std::unique_ptr<Task> task, Signals& signals);

  // Looks a little further for tiles that wait for nothing. Returns false if there is nowhere to look just now.
  bool look_for_sources();

  [[nodiscard]] Index ready() const { return ready_count_.load(std::memory_order_relaxed); }
  [[nodiscard]] Index running() const { return running_.load(std::memory_order_relaxed); }
  [[nodiscard]] bool all_done() const;

 private:
  using Key = std::pair<int, Index>;
  struct KeyHash {
    std::size_t operator()(const Key& key) const { return key.second * 1021 + key.first; }
  };
  using Lock = tbb::spin_mutex::scoped_lock;

  void signal(Signals& signals, Lock& lock);
  std::unique_ptr<Task> fresh_task(const Tile& tile);
  void push(std::unique_ptr<Task> task);
  std::unique_ptr<Task> pop();
  [[nodiscard]] bool less_urgent(const Task& a, const Task& b) const;
  bool advance_cursor(Tile& cursor, bool first) const;

  const TileGraph& graph_;
  int rank_;

  tbb::spin_mutex mutex_;
  std::unordered_map<Key, std::unique_ptr<Task>, KeyHash> waiting_;
  std::vector<std::unique_ptr<Task>> ready_;  // A heap.
  std::vector<std::unique_ptr<Task>> spare_;
  std::atomic<Index> ready_count_ = 0;
  std::atomic<Index> running_ = 0;
  std::atomic<Index> done_ = 0;

  // The search passes over all of this rank's tiles once, which also tells how many there are.
  std::mutex search_mutex_;
  std::vector<Tile> cursors_;  // The next tile of each stage that has one left.
  Index passed_ = 0;
  std::atomic<Index> total_ = -1;
};

}  // namespace cnc
