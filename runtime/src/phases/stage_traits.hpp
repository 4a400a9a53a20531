// What the executor of phases needs to know about a stage again and again, worked out once.
#pragma once

#include "phases/array_shapes.hpp"
#include "tiling/sum_order.hpp"

namespace cnc {

struct BufferTraits {
  int item = 0;
  const ArrayShape* array = nullptr;  // Null if the buffer is not used at these sizes.
  bool changes = false;               // It is written, or it is reset.
  bool resets = false;                // It reads partial values whose slot later phases use again.
  bool reduces = false;               // It is given partial values.
  bool rounds = false;                // Their order matters.
  AxisSet reduced;

  // The kept dimension that follows the stage's lead axis, as a position in the array's box, or -1.
  int position = -1;
  Index least = 0;  // Offsets of the cells from the points, along it.
  Index most = 0;
};

struct StageTraits {
  StageTraits(const Tiling& tiling, const Plan& plan, const ArrayShapes& shapes, bool given_sizes);

  std::vector<BufferTraits> buffers;
  std::vector<int> parallel;  // Tiled axes along which no tile waits, the best to cut first.
  std::vector<int> carrying;  // The other tiled axes.
  AxisSet several_tiles;
  bool rounds = false;         // One of its buffers does.
  bool whole_tiles = false;    // A call of the kernel must cover exactly one tile.
  bool rectangular = false;    // Every point of a phase's box is a point of the stage, or nearly.
  bool reuses_planes = false;  // Its tiles are shaped so that a stencil finds the planes behind it in the cache.
  bool combines_only = false;
  double scattered_cells = 0;  // The largest range that one of its points may scatter into.
  int lead = -1;               // The axis along which its phases may join a chain.
};

bool is_rectangular(const StageSpace& stage);

// Whether phases would add up every reduction of the plan in the order that tiling/sum_order.hpp defines.
bool can_run_in_phases(const Problem& problem);

}  // namespace cnc
