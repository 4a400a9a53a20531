// Queues the reductions of one tile: the terms of its own steps, and the partial values that reach it.
#pragma once

#include "gpu/device_ports.hpp"
#include "tiling/sum_order.hpp"

namespace cnc::gpu {

class DeviceSums {
 public:
  DeviceSums(const DevicePorts& ports, const LoadedStage& loaded) : ports_(ports), loaded_(loaded) {}

  // A new block of a buffer of partial values, with the total of its sources in the order of tiling/sum_order.hpp.
  [[nodiscard]] DeviceBlock gather(int buffer, const DevicePorts::Sources& sources, const Box& box) const;

  // After the tile's steps. The two pointers are those that its kernel took.
  void add_terms(Buffer* buffers, void* parameters) const;

 private:
  struct Arrival {
    Tile phase;  // The first tile of the producer's phase.
    int buffer = 0;
    SumPlace place;
    const DevicePorts::Source* source = nullptr;
  };

  // The sum of a subtree.
  struct Partial {
    DeviceBlock block;
    Box cells;
    bool scratch = false;  // It may be overwritten.
  };

  [[nodiscard]] std::size_t element_size(int buffer) const { return ports_.host().stage.buffers[buffer].element_size; }
  [[nodiscard]] Arrival arrival_of(const DevicePorts::Source& source) const;
  [[nodiscard]] DeviceBlock identities(int buffer, const Box& box) const;
  void combine(int buffer, const DeviceBlock& into, const DeviceBlock& from, const Box& cells, bool resets) const;
  [[nodiscard]] Partial add_tree(int buffer, std::span<const Arrival> sorted) const;
  void add_trees(int buffer, std::vector<Arrival> arrivals, const DeviceBlock& into) const;

  const DevicePorts& ports_;
  const LoadedStage& loaded_;
};

// One level of one sum of a tile.
SumLaunch plan_sum_launch(const StagePlan& stage, const Box& tile, const SumKernel& sum, SumLevel level);

}  // namespace cnc::gpu
