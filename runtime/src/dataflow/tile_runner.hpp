// Runs one super-step, and turns what it made into signals and messages.
#pragma once

#include <map>
#include <vector>

#include "dataflow/routines.hpp"
#include "messages/courier.hpp"
#include "tiling/local_graph.hpp"

namespace cnc {

struct TileResult {
  Index steps = 0;
  bool coarse = false;
  Signals signals;
  std::vector<Handoff> handoffs;  // In place of those, if a routine ran the tile.
  std::vector<Shipment> shipments;
};

// One for each thread.
class TileRunner {
 public:
  // `courier` is null on one rank.
  TileRunner(const RunContext& run, LocalGraph& graph, Faces& faces, Pool& pool, const Courier* courier);

  // Empties the task's deliveries and replaces `result`.
  void run(Task& task, TileResult& result);

 private:
  void work_out(const Tile& tile, std::vector<Delivery>& deliveries, int pattern, TileResult& result);
  void route(const Tile& tile, std::vector<Edge>& local);
  void set_aside_withheld(int rank, Remote& remote);
  void deliver(const Tile& tile, TileResult& result);
  [[nodiscard]] const SuperItem& export_of(int buffer, const Box& cells) const;

  const RunContext& run_;
  LocalGraph& graph_;
  const Problem& problem_;
  Pool& pool_;
  const Courier* courier_;
  OnDemand* on_demand_;
  FineTiles fine_;
  Routines routines_;
  std::vector<Outbox> outboxes_;
  std::map<int, Remote> remotes_;
};

}  // namespace cnc
