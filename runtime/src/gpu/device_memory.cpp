#include "gpu/device_memory.hpp"

#include "sets/box.hpp"

namespace cnc::gpu {

DeviceMemory::DeviceMemory(const Driver& driver, Pipeline& pipeline, std::size_t capacity)
    : pipeline_(pipeline), capacity_(capacity), memory_(driver.device_memory(capacity)) {}

std::optional<std::size_t> DeviceMemory::find_gap(std::size_t bytes, std::size_t from) const {
  for (auto next = pieces_.lower_bound(from); next != pieces_.end() && next->first - from < bytes; ++next)
    from = next->first + next->second.bytes;
  return capacity_ - from >= bytes ? std::optional(from) : std::nullopt;
}

void DeviceMemory::reclaim_oldest() {
  const std::size_t offset = returning_.begin()->second->offset;
  pipeline_.wait(returning_.begin()->second->usage);
  returning_.erase(returning_.begin());
  pieces_.erase(offset);
}

std::shared_ptr<Allocation> DeviceMemory::allocate(std::size_t bytes) {
  bytes = std::max<std::size_t>((bytes + alignment - 1) / alignment, 1) * alignment;
  while (!returning_.empty() && pipeline_.is_idle(returning_.begin()->second->usage)) reclaim_oldest();
  std::optional<std::size_t> gap = find_gap(bytes, cursor_);
  while (!gap && !(gap = find_gap(bytes, 0))) {
    if (returning_.empty()) return nullptr;
    reclaim_oldest();
  }
  cursor_ = *gap + bytes;
  held_ += bytes;
  return {&(pieces_[*gap] = {*gap, bytes, {}}), [this](const Allocation* piece) {
            held_ -= piece->bytes;
            returning_.emplace(piece->usage.beat, piece);
          }};
}

void DeviceMemory::compact() {
  while (!returning_.empty()) reclaim_oldest();
  cursor_ = 0;
  for (auto next = pieces_.begin(); next != pieces_.end();) {
    const auto entry = next++;
    Allocation& piece = entry->second;
    if (piece.offset != cursor_) {
      const Box bytes = uniform_box(1, 0, static_cast<Index>(piece.bytes) - 1);
      std::vector<std::byte> contents(piece.bytes);
      const std::vector<Piece> on_host{{dense_view(contents.data(), bytes), bytes}};
      pipeline_.download(dense_view(data(piece), bytes), piece.usage, 1, on_host, {});
      pipeline_.drain();
      auto node = pieces_.extract(entry);
      node.key() = piece.offset = cursor_;
      pieces_.insert(std::move(node));
      pipeline_.upload(dense_view(data(piece), bytes), 1, on_host);
      pipeline_.drain();
    }
    cursor_ += piece.bytes;
  }
}

}  // namespace cnc::gpu
