// What passes along the edges of the tile graph.
#pragma once

#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <vector>

#include "storage/super_item.hpp"
#include "tiling/tile_graph.hpp"

namespace cnc {

class OnDemand;
struct Withheld;

// Cells from one producer. Only those that it made, and that a step of this rank reads, hold values.
struct Delivery {
  SuperItem block;
  int channel = 0;
  Index producer = 0;  // Its tile's number.
  int height = 0;      // Of partial values: they are the sum of 2^height leaves, of which the producer's is the first.
  std::shared_ptr<const Withheld> withheld;  // If not null, the block is only a box, whose values stayed behind.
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

// Disjoint within a buffer, so that no value is sent twice.
std::vector<Parcel> parcels_for(const Problem& problem, int stage, const std::vector<Edge>& edges);

// The edges from a tile to the tiles of one other rank.
struct Remote {
  std::vector<Edge> edges;
  std::vector<Parcel> parcels;
  std::vector<Edge> withheld;  // These are not among `edges`. See messages/on_demand.hpp.
  std::vector<Index> note;
};

// Exactly the values of one tile that a rank's tiles read.
struct Letter {
  struct Enclosure {
    Memory memory;
    std::span<std::byte> bytes;
  };

  std::vector<Index> words;
  std::vector<Enclosure> enclosures;  // The values of its large parcels.
  Index values = 0;
};

// A letter, and all the ranks that need that very letter.
struct Shipment {
  Letter letter;
  std::vector<int> ranks;
  std::vector<int> channels;
};

// Appends the tile's letters. `source` finds a parcel's cells; a letter may share their memory.
void pack(const Problem& problem, const Tile& tile, const std::map<int, Remote>& remotes,
          const std::function<const SuperItem&(const Parcel&)>& source, Pool& pool, std::vector<Shipment>& shipments);

// Replaces `signals`, and returns the tile that wrote the letter. Deliveries may share the letter's memory.
// `relayed` marks the channels whose signals come by messages/sum_relay.hpp instead.
Tile unpack(const TileGraph& graph, const Program& program, int rank, const Letter& letter, Pool& pool,
            Signals& signals, const std::vector<bool>& relayed, OnDemand* on_demand);

}  // namespace cnc
