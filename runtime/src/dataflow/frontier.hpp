// The only part of the tile graph that exists: tiles that have had a signal and have not run.
#pragma once

#include <tbb/spin_mutex.h>

#include <atomic>
#include <deque>
#include <memory>
#include <mutex>
#include <vector>

#include "dataflow/ready_tiles.hpp"
#include "dataflow/tile_runner.hpp"
#include "storage/run_context.hpp"
#include "tiling/local_graph.hpp"

namespace cnc {

// Each function takes the number of the worker that calls it.
class Frontier {
 public:
  Frontier(const RunContext& run, Pool& pool, int workers);

  [[nodiscard]] LocalGraph& graph_of(int worker) { return workers_[worker].graph; }

  // Counts the signals and moves their deliveries.
  void signal(int worker, Signals& signals);

  // An urgent tile that is ready, or null.
  std::unique_ptr<Task> take(int worker);

  // `signal`, then `take`, and `task` is done.
  std::unique_ptr<Task> finish(int worker, std::unique_ptr<Task> task, TileResult& result);

  // Looks a little further for tiles that wait for nothing. Returns false if there is nowhere to look just now.
  bool look_for_sources(int worker);

  [[nodiscard]] bool any_ready() const { return ready_.any(); }
  [[nodiscard]] bool any_running() const;
  [[nodiscard]] bool all_done() const;

 private:
  struct alignas(cache_line) Worker {
    explicit Worker(const TileGraph& whole) : graph(whole) {}

    LocalGraph graph;
    std::vector<std::unique_ptr<Task>> spare;
    std::vector<std::unique_ptr<Task>> released;  // Ready, and not yet shared.
    alignas(cache_line) std::atomic<Index> done = 0;
    std::atomic<bool> running = false;
  };

  struct Bucket {
    tbb::spin_mutex mutex;
    std::unique_ptr<Task> first;
  };

  static std::unique_ptr<Task>& place_of(Bucket& bucket, int stage, Index number);
  Bucket& bucket_of(int stage, Index number);
  void compact(Task& task, Bucket& bucket, tbb::spin_mutex::scoped_lock& lock);
  void count_down(Worker& worker, Signals& signals);
  void count_down(Worker& worker, const Tile& producer, Handoff& handoff);
  std::unique_ptr<Task> fresh_task(Worker& worker, const auto& place) const;
  std::unique_ptr<Task> take(int worker, bool compares);
  bool advance_cursor(Tile& cursor, bool first) const;

  const RunContext& run_;
  Pool& pool_;
  const TileGraph& graph_;
  int rank_;
  std::deque<Worker> workers_;
  std::vector<Bucket> waiting_;  // A power of two of them.
  ReadyTiles ready_;

  // The search passes over all of this rank's tiles once, which also tells how many there are.
  alignas(cache_line) std::mutex search_mutex_;
  std::vector<Tile> cursors_;  // The next tile of each stage that has one left.
  Index passed_ = 0;
  std::atomic<Index> total_ = -1;
};

}  // namespace cnc
