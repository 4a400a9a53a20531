// Tile sizes for a plain plan. Its tiles work in place, so they need only be large enough to pay for a call.
#pragma once

#include "cost/tile_sizes.hpp"

namespace cnc {

// The tiled axes in the order in which they are best cut: outer loops first, and reduced axes after the others.
std::vector<int> cutting_order(const Plan& plan, const StageSpace& stage);

// For the stages that the options leave open. Those with a rounding sum get the same sizes however they run, on any
// machine. The others get sizes only `in_phases`.
FixedSizes plain_tile_sizes(const Problem& problem, const Tuning& tuning, const Machine& machine, bool in_phases);

// The most cells that one point of the stage may scatter into, or 0.
double widest_scatter(const StageSpace& stage);

}  // namespace cnc
