// Brings a tile's cells to the device, and hands on those that it made there.
#pragma once

#include "dataflow/tile_ports.hpp"
#include "gpu/residency.hpp"

namespace cnc::gpu {

class DevicePorts {
 public:
  // A delivery, or the part of an input that the tile reads.
  struct Source {
    const Delivery* delivery = nullptr;
    int input = 0;
    Box box;
  };
  using Sources = std::vector<Source>;

  // `staying` are the edges whose readers run on this device too.
  DevicePorts(const TilePorts& ports, std::vector<Edge> staying, Residency& residency, Pipeline& pipeline)
      : ports_(ports), staying_(std::move(staying)), residency_(residency), pipeline_(pipeline) {}

  [[nodiscard]] const TilePorts& host() const { return ports_; }
  [[nodiscard]] Residency& residency() const { return residency_; }
  [[nodiscard]] Pipeline& pipeline() const { return pipeline_; }

  void add_sources(int buffer, Sources& sources) const;

  // A block that holds those cells of the source, and must only be read.
  [[nodiscard]] DeviceBlock fetch(const Source& source, const Box& cells, std::size_t element_size) const;

  // The cells of a source's box that truly hold its values.
  void scan_values(const Source& source, const Box& cells, const BoxVisitor& visit) const;

  // A new block, with all that the sources have of it.
  [[nodiscard]] DeviceBlock gather(const Sources& sources, const Box& box, std::size_t element_size) const;

  // The same, but it may be shared with other tiles, and so must only be read.
  [[nodiscard]] DeviceBlock borrow(const Sources& sources, const Box& box, std::size_t element_size) const;

  // The boxes of the buffer that tiles and outputs want.
  [[nodiscard]] std::vector<Box> wanted(int buffer) const;

  // Fills the buffer's outbox, and stores its part of the outputs.
  void hand_on(int buffer, std::span<const DeviceBlock> made);

  // Until the exports that the host needs are filled. Other threads may use the device meanwhile.
  void wait_for_exports() const;

 private:
  [[nodiscard]] const void* name_of(const Source& source) const;
  [[nodiscard]] DeviceBlock extract(std::span<const DeviceBlock> made, const Box& box, std::size_t element_size) const;
  Hull find_outputs(int buffer, std::vector<Piece>& pieces) const;

  const TilePorts& ports_;
  std::vector<Edge> staying_;
  Residency& residency_;
  Pipeline& pipeline_;
  std::vector<Stored> exports_;
};

}  // namespace cnc::gpu
