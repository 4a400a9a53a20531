// Runs one super-step: gathers its buffers, calls the kernel, and hands on what it made.
#pragma once

#include <map>
#include <vector>

#include "schedule/arrays.hpp"
#include "schedule/routing.hpp"
#include "schedule/strips.hpp"

namespace cnc {

// What all the workers of one rank share, and never change.
struct RunContext {
  const Program& program;
  const Arguments& arguments;
  const TileGraph& graph;
  const Arrays& arrays;
  int rank = 0;
};

struct TileResult {
  Index steps = 0;
  Index values_sent = 0;
  Signals signals;
  std::vector<std::pair<int, Message>> messages;  // Each with its rank.
};

// One for each thread: it keeps its scratch from tile to tile.
class TileRunner {
 public:
  TileRunner(const RunContext& run, Pool& pool) : run_(run), problem_(run.graph.problem()), pool_(pool) {}

  // Empties `deliveries` and replaces `result`.
  void run(const Tile& tile, std::vector<Delivery>& deliveries, TileResult& result);

 private:
  struct Slot {
    Memory memory;
    std::vector<Box> requests;
    std::vector<Block> exports;  // Each request lies within one.
  };
  struct Remote {
    std::vector<Edge> edges;
    std::vector<Parcel> parcels;
  };

  void route(std::vector<Edge>& local);

  // Calls visit(view, cells) for all that comes from other tiles and from inputs. Later calls win.
  template <class Visit>
  void for_each_source(int buffer, const Visit& visit);
  template <class Visit>
  void for_each_output(int buffer, const Visit& visit);

  void open_streamed(int buffer);
  void open_whole(int buffer);
  bool borrow(int buffer, const Hull& cells);
  bool overwrite(int buffer, const Box& cells);
  void export_whole(int buffer);
  [[nodiscard]] const Block& export_of(int buffer, const Box& cells) const;

  [[nodiscard]] int target(const Delivery& delivery) const {
    return problem_.channels[delivery.channel].plan->to_buffer;
  }
  [[nodiscard]] const Reducer* reducer_of(int buffer) const;

  const RunContext& run_;
  const Problem& problem_;
  Pool& pool_;
  PlaneStreams streams_;

  // Of the current tile.
  const Tile* tile_ = nullptr;
  const StageSpace* stage_ = nullptr;
  std::vector<Delivery>* deliveries_ = nullptr;
  std::vector<Buffer> buffers_;
  std::vector<Slot> slots_;
  std::map<int, Remote> remotes_;
};

}  // namespace cnc
