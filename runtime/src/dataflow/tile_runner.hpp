// Runs one super-step, and turns what it made into signals and messages.
#pragma once

#include <map>
#include <vector>

#include "dataflow/fine_tile.hpp"
#include "tiling/local_graph.hpp"

namespace cnc {

struct TileResult {
  Index steps = 0;
  bool coarse = false;
  Signals signals;
  std::vector<Shipment> shipments;
};

// One for each thread.
class TileRunner {
 public:
  TileRunner(const RunContext& run, LocalGraph& graph, Pool& pool, OnDemand* on_demand = nullptr)
      : run_(run), graph_(graph), problem_(run.graph.problem()), pool_(pool), on_demand_(on_demand), fine_(pool) {}

  // Empties `deliveries` and replaces `result`.
  void run(const Tile& tile, std::vector<Delivery>& deliveries, TileResult& result);

 private:
  // Returns the tile's pattern.
  int route(const Tile& tile, std::vector<Edge>& local);
  void set_aside_withheld(int rank, Remote& remote);
  void deliver(const Tile& tile, TileResult& result);
  [[nodiscard]] const SuperItem& export_of(int buffer, const Box& cells) const;

  const RunContext& run_;
  LocalGraph& graph_;
  const Problem& problem_;
  Pool& pool_;
  OnDemand* on_demand_;
  FineTiles fine_;
  std::vector<Outbox> outboxes_;
  std::map<int, Remote> remotes_;
};

}  // namespace cnc
