// Combines the partial values that reach a tile.
#pragma once

#include "dataflow/tile_ports.hpp"

namespace cnc {

// Adds the buffer's inputs and deliveries to `into`, in the order of tiling/sum_order.hpp.
void add_arriving_sums(const TilePorts& ports, int buffer, const View& into, Pool& pool);

}  // namespace cnc
