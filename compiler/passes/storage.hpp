// How each buffer of a stage is kept: folded to planes, laid out for unit strides, or updated in place.
#pragma once

#include <optional>
#include <vector>

#include "passes/loop_order.hpp"

namespace cncc::passes {

// The buffers that the tile both writes and reads and that can fold. Notes why the others cannot.
std::vector<bool> streamable_buffers(const PlacedStage& placed, const StageBuffers& buffers, const Dataflow& flow,
                                     std::vector<std::string>& notes);

// A folded buffer.
struct Stream {
  int buffer = 0;
  Index reach = 0;                  // How many planes back it is read.
  bool loads_afterwards = false;    // A plane's outside cells are loaded after it is computed.
  std::optional<int> loads_before;  // Or just before the statement of this turn. With neither, they come first.
};

struct Storage {
  std::vector<cnc::BufferPlan> buffers;  // Without their regions.
  std::vector<Stream> streams;
  bool shares_slots = false;  // In the plain plan: a step may write to a slot that it reads.
  bool rows_descend = false;  // The folds count on it.
};

Storage plan_storage(const PlacedStage& placed, const StageBuffers& buffers, const std::vector<bool>& streamed,
                     const LoopOrder& order, const Dataflow& flow, std::vector<std::string>& notes);

// For the plain plan, in which a buffer has the strides of its item's array.
Storage plan_array_storage(const PlacedStage& placed, const StageBuffers& buffers, const Dataflow& flow,
                           const std::vector<cnc::ItemPlan>& items);

}  // namespace cncc::passes
