#include <bit>
#include <cstdint>
#include <memory>
#include <vector>

#include "cnc/scatter.hpp"

namespace cnc {
namespace {

class HashedEntries final : public EntryTable {
 public:
  HashedEntries(std::size_t entry_size, std::size_t alignment) : entry_size_(entry_size), alignment_(alignment) {}

  Found find(Index position) override {
    if (2 * count_ >= std::ssize(slots_)) grow();
    Slot& slot = slot_for(position);
    if (slot.age == age_) return {entry(slot.number), false};
    if (count_ == std::ssize(pages_) * page_entries) add_page();
    slot = {position, count_, age_};
    return {entry(count_++), true};
  }

  [[nodiscard]] void* entry(Index number) const override {
    return pages_[number / page_entries] + number % page_entries * entry_size_;
  }

  void clear() override {
    count_ = 0;
    ++age_;
  }

 private:
  struct Slot {
    Index position = 0;
    Index number = 0;
    Index age = 0;  // It is free unless this is the table's.
  };

  static constexpr Index page_entries = 256;

  Slot& slot_for(Index position) {
    const std::size_t mask = slots_.size() - 1;
    std::size_t place = (static_cast<std::uint64_t>(position) * 0x9e3779b97f4a7c15U) >> std::countl_zero(mask);
    while (slots_[place].age == age_ && slots_[place].position != position) place = (place + 1) & mask;
    return slots_[place];
  }

  void grow() {
    std::vector<Slot> old(2 * slots_.size());
    old.swap(slots_);
    for (const Slot& slot : old) {
      if (slot.age == age_) slot_for(slot.position) = slot;
    }
  }

  void add_page() {
    std::vector<std::byte>& memory = memories_.emplace_back(page_entries * entry_size_ + alignment_);
    void* start = memory.data();
    std::size_t room = memory.size();
    pages_.push_back(static_cast<std::byte*>(std::align(alignment_, page_entries * entry_size_, start, room)));
  }

  std::size_t entry_size_;
  std::size_t alignment_;
  std::vector<Slot> slots_ = std::vector<Slot>(64);
  std::vector<std::vector<std::byte>> memories_;
  std::vector<std::byte*> pages_;
  Index count_ = 0;
  Index age_ = 1;
};

}  // namespace

EntryTable* EntryTable::make(std::size_t entry_size, std::size_t alignment) {
  return new HashedEntries(entry_size, alignment);
}

void EntryTable::destroy(EntryTable* table) { delete dynamic_cast<HashedEntries*>(table); }

}  // namespace cnc
