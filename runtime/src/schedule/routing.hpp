// What passes along the edges of the tile graph.
#pragma once

#include <vector>

#include "geometry/tile_graph.hpp"
#include "schedule/block.hpp"

namespace cnc {

// Cells from one producer. Only those that it made, and that a step of this rank reads, hold values.
struct Delivery {
  Block block;
  int channel = 0;
  Index producer = 0;  // Its tile's number.
};

// The edges from a finished tile to this rank's tiles, with their deliveries in the same order.
struct Signals {
  std::vector<Edge> edges;
  std::vector<Delivery> deliveries;
  std::vector<std::size_t> ends;  // For each edge, where its deliveries end.

  void clear() {
    edges.clear();
    deliveries.clear();
    ends.clear();
  }
};

// A box of one buffer's cells that travels to another rank.
struct Parcel {
  int buffer = 0;
  Box cells;
};

// Disjoint within a buffer, so that no value is sent twice. Sender and receiver both work them out from the edges.
std::vector<Parcel> parcels_for(const Problem& problem, int stage, const std::vector<Edge>& edges);

// Whole words, so that the numbers in it are aligned.
using Message = std::vector<Index>;

// Exactly the values that the tiles at the ends of `edges` read. `source` finds a parcel's cells.
Message pack(const Problem& problem, const Tile& tile, const std::vector<Edge>& edges,
             const std::vector<Parcel>& parcels, const std::function<View(const Parcel&)>& source, Index& values);

// Replaces `signals`.
void unpack(const TileGraph& graph, const Program& program, int rank, const Message& message, Pool& pool,
            Signals& signals);

}  // namespace cnc
