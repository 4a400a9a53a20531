// Every item of one collection, found by its indices.
#pragma once

#include <array>
#include <memory>
#include <unordered_map>
#include <vector>

#include "cnc/untiled.hpp"
#include "untiled/promise.hpp"

namespace cnc::untiled {

using Indices = std::array<Index, most_indices>;

// Storage that any item type may live in.
class Bytes {
 public:
  std::byte* resize(std::size_t size) {
    units_.resize(size / sizeof(Unit) + 1);
    return data();
  }
  std::byte* data() { return units_.data()->bytes.data(); }

 private:
  struct alignas(64) Unit {
    std::array<std::byte, 64> bytes;
  };
  std::vector<Unit> units_;
};

struct Cell {
  std::byte* value = nullptr;
  std::int64_t last_write = -1;  // The head of the list of the steps that write it.
  std::int64_t values = 0;       // How many it has been given.
  bool exists = false;
  bool is_complete = false;  // All its writers are known to have run.
};

// Neighbours on the last index share a page, so indices may be sparse or huge at little cost.
class ItemStore {
 public:
  explicit ItemStore(const Item& item) : item_(item) {
    if (item.promised != nullptr) promise_.emplace(item);
  }

  // Null unless it has been added.
  [[nodiscard]] Cell* find(const Indices& indices);
  Cell& add(const Indices& indices);

  // Stores the value, or combines it with those before.
  void put(Cell& cell, const std::byte* value);
  // All that was put, combined. Nothing may be put afterwards.
  [[nodiscard]] const std::byte* result(const Cell& cell);

  [[nodiscard]] std::size_t bytes() const { return pages_.size() * (sizeof(Page) + page_cells * item_.type.size); }

 private:
  static constexpr Index page_cells = 8;

  struct Page {
    std::array<Cell, page_cells> cells;
    Bytes values;
  };
  struct Hash {
    std::size_t operator()(const Indices& indices) const;
  };

  // The page's key, and the place in it.
  [[nodiscard]] std::pair<Indices, Index> split(Indices indices) const;

  void add_in_pairs(const Cell& cell, const std::byte* value);
  void test_promise(const Promise& promise, const Cell& cell, const std::byte* value);

  const Item& item_;
  std::unordered_map<Indices, Page, Hash> pages_;
  std::unordered_map<const Cell*, Bytes> partial_sums_;  // Of the sums that nothing has read yet.
  std::optional<Promise> promise_;
  std::unordered_map<const Cell*, Bytes> last_operands_;  // The two that gave each total, where there is a promise.
};

}  // namespace cnc::untiled
