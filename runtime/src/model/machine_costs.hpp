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

  [[nodiscard]] constexpr double move_per_byte() const { return pack_per_byte + transfer_per_byte + unpack_per_byte; }
};

}  // namespace cnc
