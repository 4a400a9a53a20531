// Runs a coarse step in place of a tile's fine steps.
#pragma once

#include "dataflow/tile_ports.hpp"
#include "tiling/coarse_choice.hpp"

namespace cnc {

// Empties the deliveries and fills the outboxes.
void run_coarse_tile(const TilePorts& ports, const CoarseChoice& choice, Pool& pool);

}  // namespace cnc
