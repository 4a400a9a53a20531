// Which values lie on the device. When room is short, those unused for longest go, to the host if it lacks them.
//
// Between tiles a value travels as any other, in a SuperItem. If only the device has it, the block's memory is a mere
// token. Either way that memory names the value here, and tells when no tile wants it any more.
#pragma once

#include <list>
#include <unordered_map>

#include "gpu/device_memory.hpp"
#include "messages/routing.hpp"

namespace cnc::gpu {

// Dense and row-major.
struct DeviceBlock {
  std::shared_ptr<Allocation> memory;
  Box box;
  std::size_t element_size = 0;
};

inline bool same_box(const Box& a, const Box& b) { return contains(a, b) && contains(b, a); }

class Residency {
 public:
  Residency(DeviceMemory& memory, Pipeline& pipeline, Pool& pool) : memory_(memory), pipeline_(pipeline), pool_(pool) {}

  // Throws RunError if it does not fit beside the blocks that the caller holds.
  DeviceBlock allocate(const Box& box, std::size_t element_size);

  SuperItem allocate_on_host(const Box& box, std::size_t element_size) {
    return allocate_super_item(pool_, box, element_size);
  }

  // For work that is queued at once: any allocation may move the block.
  View use(const DeviceBlock& block);

  DeviceBlock upload(const Box& box, std::size_t element_size, std::span<const Piece> pieces);
  Stored download(const DeviceBlock& block, std::vector<Piece> pieces, Memory kept = {});

  // A copy of those cells of an input or of a block, or null. `name` is the input's address or the block's memory's.
  const DeviceBlock* find(const void* name, const Box& cells);

  // `holder` is empty for an input. The host must have the same cells.
  void remember(const void* name, const Memory& holder, const DeviceBlock& copy);

  // Takes a block that only the device has, and returns its token.
  SuperItem keep(const DeviceBlock& block);

  // Where the host has a block of which the device has no copy.
  View host_view(const SuperItem& block);

  // Empties the deliveries, and drops the values that no other tile wants.
  void release(std::vector<Delivery>& deliveries);

  // Evicts until there is room to load the next tile, while this one computes and the one before is stored. That takes
  // at most `reserved` bytes.
  void end_tile(std::size_t reserved);

 private:
  struct Resident {
    const void* name = nullptr;
    DeviceBlock block;
  };
  using Position = std::list<Resident>::iterator;

  struct Value {
    Memory holder;
    bool only_on_device = false;
    SuperItem evicted;
    Stored stored;  // When `evicted` is filled.
    std::vector<Position> copies;
  };

  void drop_if_unwanted(const void* name);
  void evict(Position resident);

  DeviceMemory& memory_;
  Pipeline& pipeline_;
  Pool& pool_;
  std::unordered_map<const void*, Value> values_;
  std::list<Resident> residents_;  // The one used last is at the back.
  std::size_t next_sweep_ = 0;
  std::size_t tile_bytes_ = 0;    // Allocated for this tile,
  std::size_t largest_tile_ = 0;  // and the most for any.
};

}  // namespace cnc::gpu
