// Runs a tile by repeating what a tile like it did. A small tile's cost is otherwise all in working that out again.
//
// Tiles that share a pattern of tiling/local_graph.hpp have the same edges, moved. If they are also given the same
// faces, they make the same copies and hand on the same faces.
#pragma once

#include <deque>
#include <mutex>

#include "dataflow/fine_tile.hpp"
#include "dataflow/task.hpp"

namespace cnc {

// Keeps one of each face for all workers, so that its address tells it from the others.
class Faces {
 public:
  const Face* of(const Delivery& delivery, const Tile& reader);

 private:
  std::mutex mutex_;
  std::multimap<std::pair<int, Index>, Face> faces_;  // By their first two members.
};

// One edge of a routine.
struct Successor {
  [[nodiscard]] Point index_after(const Tile& tile) const;
  void place_after(const Tile& tile, Tile& into) const;

  Index numbers = 0;  // These three count from the producer's number, index and first point.
  Point index{};
  Box box;

  const Face* face = nullptr;
  std::size_t block = 0;  // Among the tile's exports.
  Index offset = 0;       // In bytes.
  bool is_last_of_block = false;
};

// A signal from a routine.
struct Handoff {
  const Successor* successor = nullptr;
  Handover handover;
};

// One for each thread.
class Routines {
 public:
  Routines(const RunContext& run, Faces& faces, Pool& pool, FineTiles& fine);

  // If a routine fits the task, runs it, appends its signals and returns its steps.
  std::optional<Index> repeat(int pattern, Task& task, std::vector<Handoff>& handoffs);

  // For a tile that is about to run in the usual way, and whose successors are all on this rank. If it returns true,
  // `keep` must be called once the tile has run.
  bool begin_recording(int pattern, const TilePorts& ports);
  void keep(int pattern, const TilePorts& ports, const Signals& signals);

 private:
  struct Export {
    double bytes = 0;
    const std::string* item = nullptr;
  };

  struct Routine {
    std::vector<StreamRecord> streams;  // For each buffer.
    std::vector<const Face*> sources;
    std::vector<Export> exports;
    std::vector<Successor> successors;
  };

  struct Stage {
    bool suits = false;
    std::vector<Box> near_arrays;  // Around the points whose folded buffers touch an input or an output.
  };

  [[nodiscard]] bool may_have_routine(const Tile& tile) const;
  [[nodiscard]] bool stays_on_rank(const Routine& routine, const Tile& tile) const;
  bool find_sources(const Routine& routine, const Task& task);

  const RunContext& run_;
  Faces& faces_;
  Pool& pool_;
  FineTiles& fine_;
  std::vector<Stage> stages_;
  std::deque<std::deque<Routine>> by_pattern_;  // A neighbour may lay out its faces in several ways.
  Routine recorded_;

  std::vector<std::byte*> sources_;
  std::vector<Memory> exports_;
  std::vector<Outbox> no_requests_;
};

}  // namespace cnc
