#include "gpu/residency.hpp"

#include <fmt/format.h>

#include "model/errors.hpp"

namespace cnc::gpu {
namespace {

constexpr std::size_t most_copies = 1024;  // Of one input. They are searched one by one.

}  // namespace

DeviceBlock Residency::allocate(const Box& box, std::size_t element_size) {
  const auto capacity = static_cast<double>(memory_.capacity());
  const double wanted = volume(box) * static_cast<double>(element_size);
  const auto bytes = static_cast<std::size_t>(std::min(wanted, capacity + 1));
  std::shared_ptr<Allocation> piece = memory_.allocate(bytes);
  for (; !piece && !residents_.empty(); piece = memory_.allocate(bytes)) evict(residents_.begin());
  if (!piece) {
    memory_.compact();
    piece = memory_.allocate(bytes);
  }
  if (!piece) {
    throw RunError(
        fmt::format("a tile needs at least {:.0f} bytes of device memory, and may use {:.0f}; give a "
                    "smaller --tile or more --device-memory",
                    static_cast<double>(memory_.held_bytes()) + wanted, capacity));
  }
  tile_bytes_ += piece->bytes;
  return {piece, box, element_size};
}

View Residency::use(const DeviceBlock& block) {
  pipeline_.use(block.memory->usage);
  return dense_view(memory_.data(*block.memory), block.box);
}

DeviceBlock Residency::upload(const Box& box, std::size_t element_size, std::span<const Piece> pieces) {
  DeviceBlock block = allocate(box, element_size);
  pipeline_.upload(use(block), element_size, pieces);
  return block;
}

Stored Residency::download(const DeviceBlock& block, std::vector<Piece> pieces, Memory kept) {
  return pipeline_.download(dense_view(memory_.data(*block.memory), block.box), block.memory->usage, block.element_size,
                            std::move(pieces), std::move(kept));
}

const DeviceBlock* Residency::find(const void* name, const Box& cells) {
  const auto value = values_.find(name);
  if (value == values_.end()) return nullptr;
  for (const Position copy : value->second.copies) {
    if (!contains(copy->block.box, cells)) continue;
    residents_.splice(residents_.end(), residents_, copy);
    return &copy->block;
  }
  return nullptr;
}

void Residency::remember(const void* name, const Memory& holder, const DeviceBlock& copy) {
  Value& value = values_[name];
  value.holder = holder;
  value.copies.push_back(residents_.insert(residents_.end(), {name, copy}));
  if (value.copies.size() > most_copies) evict(value.copies.front());
}

SuperItem Residency::keep(const DeviceBlock& block) {
  const Memory token = pool_.allocate(1);
  remember(token.data(), token, block);
  values_[token.data()].only_on_device = true;
  return {token, {token.data(), block.box, {}}};
}

View Residency::host_view(const SuperItem& block) {
  const auto value = values_.find(block.memory.data());
  if (value == values_.end() || !value->second.evicted.memory) return block.view;
  value->second.stored.get();
  return value->second.evicted.view;
}

void Residency::drop_if_unwanted(const void* name) {
  const auto value = values_.find(name);
  if (value == values_.end() || !value->second.holder.unshared()) return;
  for (const Position copy : value->second.copies) residents_.erase(copy);
  values_.erase(value);
}

void Residency::evict(Position resident) {
  const void* const name = resident->name;
  Value& value = values_.at(name);
  if (std::exchange(value.only_on_device, false)) {
    const DeviceBlock& block = resident->block;
    value.evicted = allocate_on_host(block.box, block.element_size);
    value.stored = download(block, {{value.evicted.view, block.box}}, value.evicted.memory);
  }
  std::erase(value.copies, resident);
  residents_.erase(resident);
  if (value.copies.empty() && !value.evicted.memory) values_.erase(name);
}

void Residency::release(std::vector<Delivery>& deliveries) {
  std::vector<const void*> names;
  for (const Delivery& delivery : deliveries) names.push_back(delivery.block.memory.data());
  deliveries.clear();
  // A value whose last reader ran on the CPU is found only by looking at all.
  const bool sweeps = values_.size() >= next_sweep_;
  for (auto value = values_.begin(); sweeps && value != values_.end(); ++value) names.push_back(value->first);
  for (const void* name : names) drop_if_unwanted(name);
  if (sweeps) next_sweep_ = 2 * values_.size() + 8;
}

void Residency::end_tile(std::size_t reserved) {
  largest_tile_ = std::max(largest_tile_, std::exchange(tile_bytes_, 0));
  const std::size_t headroom = std::min(2 * largest_tile_, reserved);
  while (!residents_.empty() && memory_.held_bytes() + headroom > memory_.capacity()) evict(residents_.begin());
}

}  // namespace cnc::gpu
