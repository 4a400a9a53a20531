#include "storage/memory.hpp"

#include <sys/mman.h>

#include <algorithm>
#include <bit>
#include <memory>
#include <new>

#include "model/resources.hpp"

namespace cnc {
namespace {

constexpr std::size_t page = 4096;
constexpr std::size_t own_run = 16 * page;
constexpr std::size_t largest_own_piece = page / 2 + cache_line;
constexpr Index least_cached_bytes = 64 << 10;  // By one thread.
constexpr Index most_cached_bytes = 2 << 20;
constexpr std::size_t huge_page = std::size_t{2} << 20;
constexpr std::size_t first_slab = std::size_t{1} << 20;  // A small run never pays for zeroing a huge page.
constexpr std::size_t least_later_slab = std::size_t{32} << 20;
constexpr std::size_t most_later_slab = std::size_t{512} << 20;
constexpr double most_countable_bytes = 0x1p60;
constexpr double usable_share = 0.97;  // The rest is for page tables, code and the lists of waiting tiles.

thread_local Pool::ThreadCache* thread_cache = nullptr;

// A first slab that an earlier pool left. Mapping it and touching its pages would be most of a small call's time.
std::atomic<void*> idle_first_slab = nullptr;

// Classes rise by quarters of a power of two, in cache lines.
int class_of(std::size_t lines) {
  if (lines <= 8) return static_cast<int>(lines);
  const int shift = static_cast<int>(std::bit_width(lines - 1)) - 3;
  return 4 * shift + static_cast<int>(((lines - 1) >> shift) + 1);
}

std::size_t bytes_of(int size_class) {
  const std::size_t lines = size_class <= 8 ? size_class : std::size_t{4U + size_class % 4} << (size_class / 4 - 1);
  return (lines + 1) * cache_line;
}

}  // namespace

void Memory::release() {
  if (unshared() || header_->references.fetch_sub(1, std::memory_order_acq_rel) == 1) header_->pool->give_back(header_);
}

Pool::ThreadCache::ThreadCache(Pool& pool, Index most_bytes)
    : pool_(pool),
      outer_(std::exchange(thread_cache, this)),
      most_bytes_(std::clamp(most_bytes, least_cached_bytes, most_cached_bytes)) {}

Pool::ThreadCache::~ThreadCache() {
  thread_cache = outer_;
  empty();
}

void Pool::ThreadCache::empty() {
  const tbb::spin_mutex::scoped_lock lock(pool_.mutex_);
  for (Memory::Header*& header : free_) {
    while (header != nullptr) pool_.give_back_to_all(std::exchange(header, header->next_free));
  }
  bytes_ = 0;
}

Pool::ThreadCache* Pool::cache_for(int size_class) const {
  ThreadCache* const cache = thread_cache;
  return size_class < size_classes && cache != nullptr && &cache->pool_ == this ? cache : nullptr;
}

Pool::~Pool() {
  if (void* none = nullptr; earlier_ == nullptr && slabs_.size() == 1 && slabs_[0].second == first_slab &&
                            idle_first_slab.compare_exchange_strong(none, slabs_[0].first))
    return;
  SpareSlabs freed;
  (earlier_ != nullptr ? *earlier_ : freed).replace(std::move(slabs_), carved_);
}

Shortage Pool::shortage_of(double wanted) const {
  Shortage shortage{.total = static_cast<double>(live_bytes()) + wanted};
  for (const Memory::Header* piece = newest_; piece != nullptr; piece = piece->older) {
    if (const std::string* item = piece->item.load(std::memory_order_relaxed))
      shortage.by_item[*item] += static_cast<double>(piece->bytes);
  }
  return shortage;
}

Shortage Pool::shortage() {
  const tbb::spin_mutex::scoped_lock lock(mutex_);
  Shortage shortage = shortage_of(0);
  shortage.beyond_pool = true;
  return shortage;
}

void Pool::add_slab(std::size_t bytes) {
  const bool small = slabs_.empty() && bytes <= first_slab;
  // The kernel ends a process that passes its limit without a word, so the pool stops short of that.
  if (!small) {
    const double unused = usable_share * static_cast<double>(memory_limit()) - static_cast<double>(resident_bytes());
    room_ =
        std::min(room_, static_cast<double>(std::max(carved_, earlier_ != nullptr ? earlier_->touched() : 0)) + unused);
  }

  // Under `ulimit -v`, a shorter slab may still fit.
  for (std::size_t usual = std::clamp(4 * (carved_ + bytes), least_later_slab, most_later_slab);; usual /= 2) {
    const std::size_t wanted = small ? first_slab : std::max(bytes, usual) + huge_page;
    void* start = earlier_ != nullptr ? earlier_->take(wanted) : nullptr;
    if (start == nullptr && small) start = idle_first_slab.exchange(nullptr);
    if (start == nullptr) start = mmap(nullptr, wanted, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (start == MAP_FAILED) {
      if (usual <= std::max(bytes, huge_page)) throw OutOfMemory(shortage_of(static_cast<double>(bytes)));
      continue;
    }
    slabs_.emplace_back(start, wanted);
    spare_bytes_ = wanted;
    if (!small) {
      madvise(start, wanted, MADV_HUGEPAGE);
      std::align(huge_page, bytes, start, spare_bytes_);
    }
    spare_ = static_cast<std::byte*>(start);
    return;
  }
}

void* Pool::carve(std::size_t bytes) {
  if (bytes > spare_bytes_) add_slab(bytes);
  if (static_cast<double>(carved_ + bytes) > room_) throw OutOfMemory(shortage_of(static_cast<double>(bytes)));
  carved_ += bytes;
  spare_bytes_ -= bytes;
  return std::exchange(spare_, spare_ + bytes);
}

void* Pool::take(int size_class, std::size_t bytes) {
  if (size_class < size_classes && free_[size_class] != nullptr)
    return std::exchange(free_[size_class], free_[size_class]->next_free);
  if (void* const used_before = large_.take(bytes)) return used_before;
  if (bytes <= spare_bytes_) {
    const std::size_t adjoining = large_.take_before(spare_);
    spare_ -= adjoining;
    spare_bytes_ += adjoining;
    carved_ -= adjoining;
  }
  return carve(bytes);
}

// A core prefetches within a page, and would keep taking the lines of another thread's piece away from it.
void* Pool::take_own(ThreadCache& cache, int size_class, std::size_t bytes) {
  if (free_[size_class] != nullptr || bytes > largest_own_piece) return take(size_class, bytes);
  if (bytes > cache.own_bytes_) {
    void* start = take(size_classes, own_run + page);
    std::size_t room = own_run + page;
    cache.own_pages_ = static_cast<std::byte*>(std::align(page, own_run, start, room));
    cache.own_bytes_ = own_run;
  }
  cache.own_bytes_ -= bytes;
  return std::exchange(cache.own_pages_, cache.own_pages_ + bytes);
}

Memory Pool::allocate(double bytes) {
  if (bytes > most_countable_bytes) {
    const tbb::spin_mutex::scoped_lock lock(mutex_);
    throw OutOfMemory(shortage_of(bytes));
  }
  const std::size_t lines = (static_cast<std::size_t>(bytes) + cache_line - 1) / cache_line;
  const int size_class = class_of(lines);
  const std::size_t taken = size_class < size_classes ? bytes_of(size_class) : (lines + 1) * cache_line;
  ThreadCache* const cache = cache_for(size_class);
  if (cache != nullptr && cache->free_[size_class] != nullptr) {
    cache->bytes_ -= taken;
    Memory::Header* const piece = std::exchange(cache->free_[size_class], cache->free_[size_class]->next_free);
    piece->references.store(1, std::memory_order_relaxed);
    return Memory(piece);
  }
  const tbb::spin_mutex::scoped_lock lock(mutex_);
  void* const start = cache != nullptr ? take_own(*cache, size_class, taken) : take(size_class, taken);
  auto* const piece = new (start) Memory::Header{1, size_class, taken, this, nullptr, nullptr, newest_};
  if (newest_ != nullptr) newest_->newer = piece;
  newest_ = piece;
  live_.store(live_bytes() + static_cast<Index>(taken), std::memory_order_relaxed);
  peak_ = std::max(peak_, live_bytes());
  return Memory(piece);
}

void Pool::give_back(Memory::Header* header) {
  ThreadCache* const cache = cache_for(header->size_class);
  if (cache == nullptr || header->bytes > cache->most_bytes_) {
    const tbb::spin_mutex::scoped_lock lock(mutex_);
    give_back_to_all(header);
    return;
  }
  // All go back at once, so a thread that only frees seldom takes the lock, and sizes that are out of use do not stay.
  if (cache->bytes_ + header->bytes > cache->most_bytes_) cache->empty();
  header->item.store(nullptr, std::memory_order_relaxed);
  cache->bytes_ += header->bytes;
  header->next_free = std::exchange(cache->free_[header->size_class], header);
}

void Pool::give_back_to_all(Memory::Header* header) {
  live_.store(live_bytes() - static_cast<Index>(header->bytes), std::memory_order_relaxed);
  if (header->older != nullptr) header->older->newer = header->newer;
  (header == newest_ ? newest_ : header->newer->older) = header->older;
  if (header->size_class < size_classes) {
    header->next_free = std::exchange(free_[header->size_class], header);
  } else {
    large_.add(reinterpret_cast<std::byte*>(header), header->bytes);
  }
}

}  // namespace cnc
