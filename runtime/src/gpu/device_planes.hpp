// A buffer that is folded to a few planes of device memory, in a tile that runs by unskewed waves.
#pragma once

#include "gpu/residency.hpp"

namespace cnc::gpu {

class DevicePlanes {
 public:
  // `cells` are the tile's and its halo's. The waves run along the axis `follower`.
  DevicePlanes(Residency& residency, Pipeline& pipeline, const Box& cells, int follower, int planes,
               std::size_t element_size);

  // The turn of the planes that holds this wave, for work that is queued at once.
  [[nodiscard]] View around(Index wave) const;

  // Each copies what the blocks have of one wave.
  void load(std::span<const DeviceBlock> blocks, Index wave) const { move(blocks, wave, /*loading=*/true); }
  void store(std::span<const DeviceBlock> blocks, Index wave) const { move(blocks, wave, /*loading=*/false); }

 private:
  void move(std::span<const DeviceBlock> blocks, Index wave, bool loading) const;

  Residency& residency_;
  Pipeline& pipeline_;
  Box plane_;
  int follower_;
  int planes_;
  DeviceBlock block_;
};

}  // namespace cnc::gpu
