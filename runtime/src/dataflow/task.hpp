// A tile that has had a signal and has not run, with the values that it has been given.
#pragma once

#include <memory>
#include <vector>

#include "messages/routing.hpp"

namespace cnc {

// All of a delivery but its values, as seen from its reader. Tiles that lie alike get the same few faces.
struct Face {
  Face(const Delivery& delivery, const Tile& reader);

  [[nodiscard]] bool describes(const Delivery& delivery, const Tile& reader) const;

  int channel;
  Index back;  // From the reader's number to the producer's.
  View view;   // Its box counts from the reader's first point, and it has no data.
};

// A delivery in a tenth of the space.
struct Handover {
  Memory memory;
  std::byte* data = nullptr;
  const Face* face = nullptr;
};

// What a signal touches comes first, and shares a cache line.
struct alignas(cache_line) Task {
  std::unique_ptr<Task> next;  // In its bucket, while it waits.
  Index missing = 0;           // Signals.
  Index urgency = 0;
  std::vector<Handover> handovers;
  Tile tile;
  std::vector<Delivery> deliveries;
  std::size_t compacted = 0;  // How many of them were left when partial values were last added up.

  // Turns the handovers into deliveries.
  void spell_out();

  // Its oldest values may have left the cache by the time that it is nearly ready.
  void prefetch() const {
    for (const Handover& handover : handovers) {
      handover.memory.prefetch();
      __builtin_prefetch(handover.data);
    }
    for (const void* part : std::initializer_list<const void*>{&tile.index, &tile.box.lo, &tile.box.hi, &deliveries})
      __builtin_prefetch(part);
  }
};

}  // namespace cnc
