// All the device memory of a run: one allocation of CUDA's, dealt out in pieces.
//
// A piece that is let go returns only once the work queued on it has finished, so a new piece is never in use.
#pragma once

#include <map>
#include <optional>

#include "gpu/pipeline.hpp"

namespace cnc::gpu {

struct Allocation {
  std::size_t offset = 0;  // It changes when the memory is compacted.
  std::size_t bytes = 0;
  Usage usage;
};

class DeviceMemory {
 public:
  static constexpr std::size_t alignment = 256;

  DeviceMemory(const Driver& driver, Pipeline& pipeline, std::size_t capacity);

  // Waits for pieces that are on their way back, if need be. Null if there is still no gap that large.
  std::shared_ptr<Allocation> allocate(std::size_t bytes);

  // Joins all gaps into one. It stops the pipeline and moves pieces by way of the host, so it is a last resort.
  void compact();

  [[nodiscard]] std::byte* data(const Allocation& piece) const {
    return static_cast<std::byte*>(memory_.get()) + piece.offset;
  }
  [[nodiscard]] std::size_t capacity() const { return capacity_; }
  [[nodiscard]] std::size_t held_bytes() const { return held_; }

 private:
  [[nodiscard]] std::optional<std::size_t> find_gap(std::size_t bytes, std::size_t from) const;
  void reclaim_oldest();

  Pipeline& pipeline_;
  std::size_t capacity_;
  Handle memory_;
  std::map<std::size_t, Allocation> pieces_;           // By offset.
  std::multimap<Index, const Allocation*> returning_;  // By their last beat, so that no wait is for a later phase.
  std::size_t cursor_ = 0;                             // The search goes round, as old values are evicted first.
  std::size_t held_ = 0;
};

}  // namespace cnc::gpu
