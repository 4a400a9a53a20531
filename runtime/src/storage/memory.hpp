// Memory for super-items: counted references to pieces of a pool that lives as long as one run.
#pragma once

#include <tbb/spin_mutex.h>

#include <array>
#include <atomic>
#include <cstddef>
#include <limits>
#include <string>
#include <utility>
#include <vector>

#include "cnc/types.hpp"
#include "storage/free_ranges.hpp"
#include "storage/shortage.hpp"
#include "storage/spare_slabs.hpp"

namespace cnc {

constexpr std::size_t cache_line = 64;

class Pool;

// Shared, and given back to its pool with the last reference.
class Memory {
 public:
  Memory() = default;
  Memory(const Memory& other) : header_(other.header_) {
    if (header_ != nullptr) header_->references.fetch_add(1, std::memory_order_relaxed);
  }
  Memory(Memory&& other) noexcept : header_(std::exchange(other.header_, nullptr)) {}
  Memory& operator=(Memory other) noexcept {
    std::swap(header_, other.header_);
    return *this;
  }
  ~Memory() {
    if (header_ != nullptr) release();
  }

  // A cheaper copy, while only this thread has references.
  [[nodiscard]] Memory private_copy() const {
    header_->references.store(header_->references.load(std::memory_order_relaxed) + 1, std::memory_order_relaxed);
    return Memory(header_);
  }

  void prefetch() const { __builtin_prefetch(header_); }

  explicit operator bool() const { return header_ != nullptr; }

  // Aligned to a cache line.
  [[nodiscard]] std::byte* data() const { return reinterpret_cast<std::byte*>(header_ + 1); }
  [[nodiscard]] bool unshared() const {
    return header_ != nullptr && header_->references.load(std::memory_order_acquire) == 1;
  }

  // Names the item whose values it keeps for later steps, in case memory runs out. The name must outlive the piece.
  void label(const std::string& item) const {
    if (header_ != nullptr) header_->item.store(&item, std::memory_order_relaxed);
  }

 private:
  friend class Pool;
  struct alignas(cache_line) Header {
    std::atomic<int> references;
    int size_class;
    std::size_t bytes;  // With the header.
    Pool* pool;
    Header* next_free;
    std::atomic<const std::string*> item;
    Header* older;  // These two link the pieces that count as live.
    Header* newer;
  };

  explicit Memory(Header* header) : header_(header) {}
  void release();

  Header* header_ = nullptr;
};

// Freed pieces are kept for reuse, since fresh pages cost more than the steps that fill them.
class Pool {
  // Up to 1 MiB, a piece goes to the next taker of its class, while it is still in cache. Larger ones are cut to size.
  static constexpr int size_classes = 53;

 public:
  Pool() = default;
  ~Pool();
  Pool(const Pool&) = delete;
  Pool& operator=(const Pool&) = delete;

  // While it lives, this thread keeps pieces that it frees, and takes no lock to use them again. They count as live.
  class ThreadCache {
   public:
    explicit ThreadCache(Pool& pool, Index most_bytes = std::numeric_limits<Index>::max());
    ~ThreadCache();
    ThreadCache(const ThreadCache&) = delete;
    ThreadCache& operator=(const ThreadCache&) = delete;

   private:
    friend class Pool;

    void empty();

    Pool& pool_;
    ThreadCache* outer_;
    std::array<Memory::Header*, size_classes> free_{};
    std::size_t bytes_ = 0;
    std::size_t most_bytes_;
    std::byte* own_pages_ = nullptr;  // What is left of those from which its fresh small pieces are cut.
    std::size_t own_bytes_ = 0;
  };

  // Throws OutOfMemory if there is not that much.
  Memory allocate(double bytes);

  // Who holds the pool, for when memory has run out elsewhere.
  [[nodiscard]] Shortage shortage();

  [[nodiscard]] Index live_bytes() const { return live_.load(std::memory_order_relaxed); }
  [[nodiscard]] Index peak_bytes() const { return peak_; }

 private:
  friend class Memory;

  [[nodiscard]] ThreadCache* cache_for(int size_class) const;
  void give_back(Memory::Header* header);
  void give_back_to_all(Memory::Header* header);  // It needs the lock.
  void* take(int size_class, std::size_t bytes);
  void* take_own(ThreadCache& cache, int size_class, std::size_t bytes);
  void* carve(std::size_t bytes);
  void add_slab(std::size_t bytes);
  [[nodiscard]] Shortage shortage_of(double wanted) const;

  tbb::spin_mutex mutex_;
  std::array<Memory::Header*, size_classes> free_{};
  FreeRanges large_;
  Memory::Header* newest_ = nullptr;
  SpareSlabs::Slabs slabs_;
  SpareSlabs* earlier_ = SpareSlabs::accept_offer();
  std::byte* spare_ = nullptr;  // What is left of the last slab.
  std::size_t spare_bytes_ = 0;
  std::size_t carved_ = 0;
  double room_ = std::numeric_limits<double>::infinity();  // For all slabs. Known from the first large one on.
  std::atomic<Index> live_ = 0;
  Index peak_ = 0;
};

}  // namespace cnc
