// What the cost model knows of the machine, in seconds. The defaults suit a commodity cluster.
#pragma once

namespace cnc {

struct MachineCosts {
  double message_latency = 2e-6;      // From a send to its arrival, for a short message.
  double collective_per_rank = 1e-6;  // What each further rank adds to an all-to-all, whose latencies overlap.
  double pack_per_byte = 1e-10;
  double transfer_per_byte = 2e-10;
  double unpack_per_byte = 1e-10;
  double allocate_per_byte = 3e-10;  // The first touch of fresh memory.
  double per_edge = 1e-6;            // To find an edge between tiles that are not a constant distance apart.
  double per_letter = 3e-6;          // For either end to work out what one tile gives to one rank.
  double array_per_byte = 1e-10;     // To read an input from main memory, or to store an output there.

  // Measured over predicted, for the parts of a tile's cost.
  double tile_scale = 1;      // Scheduling it.
  double vector_scale = 1;    // A vector loop along rows.
  double wave_scale = 1;      // A vector loop along diagonals.
  double serial_scale = 1;    // A loop in which each step waits for the last.
  double register_scale = 1;  // A block of registers, or a library's call.

  bool calibrated = false;

  [[nodiscard]] constexpr double move_per_byte() const { return pack_per_byte + transfer_per_byte + unpack_per_byte; }
};

}  // namespace cnc
