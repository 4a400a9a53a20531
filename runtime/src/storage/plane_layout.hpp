// Lays out the scratch of a folded buffer for one tile.
#pragma once

#include "cnc/stage.hpp"
#include "model/plan.hpp"

namespace cnc {

struct PlaneLayout {
  Point stride{};  // That of the streamed axis is the distance between planes.
  Ring ring;
  Index lead = 0;    // Bytes before the first cell.
  double bytes = 0;  // If they are more than any machine has, nothing else is set.
};

PlaneLayout lay_out_planes(const StagePlan& stage, const BufferPlan& buffer, const Box& tile, Index element_size);

}  // namespace cnc
