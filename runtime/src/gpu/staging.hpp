// Moves cells between the host's own memory and a device, through pinned buffers.
#pragma once

#include <atomic>
#include <functional>
#include <span>
#include <vector>

#include "cnc/gpu_program.hpp"

namespace cnc::gpu {

using Handle = Driver::Handle;

// Cells in the host's memory.
struct Piece {
  View view;
  Box cells;
};

struct StagingSettings {
  int device = 0;
  int lanes = 1;
  std::size_t lane_bytes = 0;  // At least one element.
};

View dense_view(std::byte* data, const Box& box);

// One thread cannot pack as fast as the bus moves, so each lane has a buffer and, in a large transfer, a thread.
class Staging {
 public:
  Staging(const Driver& driver, const StagingSettings& settings);

  // The device's view is dense. Its other cells may be overwritten. Returns when all is queued on the stream.
  void upload(const View& into, std::size_t element_size, std::span<const Piece> pieces);

  // Returns when the host has the cells.
  void download(const View& from, std::size_t element_size, std::span<const Piece> pieces);

  [[nodiscard]] const Handle& stream() const { return stream_; }
  Index take_bytes_moved() { return bytes_moved_.exchange(0); }  // Since the last call.

 private:
  struct Lane {
    Handle buffer;
    Handle copied;
  };
  struct Chunk {
    View staged;
    std::byte* on_device = nullptr;
    std::size_t bytes = 0;
  };

  void for_each_chunk(const View& on_device, std::size_t element_size, std::span<const Piece> pieces,
                      const std::function<void(const Lane&, const Chunk&)>& move);

  const Driver& driver_;
  StagingSettings settings_;
  Handle stream_;
  std::vector<Lane> lanes_;
  std::size_t next_lane_ = 0;
  std::atomic<Index> bytes_moved_ = 0;
};

}  // namespace cnc::gpu
