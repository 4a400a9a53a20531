#include "untiled/item_store.hpp"

#include <algorithm>
#include <bit>

namespace cnc::untiled {

std::size_t ItemStore::Hash::operator()(const Indices& indices) const {
  std::size_t hash = 0;
  for (const Index index : indices) hash = hash * 0x9E3779B97F4A7C15U + static_cast<std::size_t>(index);
  return hash;
}

std::pair<Indices, Index> ItemStore::split(Indices indices) const {
  Index& last = indices[std::max(item_.dimensions - 1, 0)];
  const Index place = floor_mod(last, page_cells);
  last -= place;
  return {indices, place};
}

Cell* ItemStore::find(const Indices& indices) {
  const auto [key, place] = split(indices);
  const auto page = pages_.find(key);
  return page != pages_.end() && page->second.cells[place].exists ? &page->second.cells[place] : nullptr;
}

Cell& ItemStore::add(const Indices& indices) {
  const auto [key, place] = split(indices);
  Page& page = pages_[key];
  Cell& cell = page.cells[place];
  cell.value = page.values.resize(page_cells * item_.type.size) + place * item_.type.size;
  cell.exists = true;
  return cell;
}

void ItemStore::test_promise(const Promise& promise, const Cell& cell, const std::byte* value) {
  const std::size_t size = item_.type.size;
  promise.test_identity(value);
  if (cell.values == 0) return;
  promise.test_commutative(cell.value, value);
  std::byte* const operands = last_operands_[&cell].resize(2 * size);
  if (cell.values > 1) promise.test_associative(operands, operands + size, value);
  std::memcpy(operands, cell.value, size);
  std::memcpy(operands + size, value, size);
}

void ItemStore::put(Cell& cell, const std::byte* value) {
  if (promise_) test_promise(*promise_, cell, value);
  if (cell.values == 0) {
    std::memcpy(cell.value, value, item_.type.size);
  } else if (item_.adds_in_pairs) {
    add_in_pairs(cell, value);
  } else {
    item_.combine(cell.value, value);
  }
  ++cell.values;
}

// A running total drifts as it outgrows its terms, so only sums of equally many terms are added. That needs nothing
// of a type but its `+`. The partial sums form a stack with one entry for each set bit of the count: after 13 terms,
// sums of 8, 4 and 1.
void ItemStore::add_in_pairs(const Cell& cell, const std::byte* value) {
  const std::size_t size = item_.type.size;
  const auto count = static_cast<std::uint64_t>(cell.values);
  const int depth = std::popcount(count);
  std::byte* const bottom = partial_sums_[&cell].resize((depth + 1) * size);
  if (count == 1) std::memcpy(bottom, cell.value, size);
  std::byte* top = bottom + depth * size;
  std::memcpy(top, value, size);
  for (int carries = std::countr_one(count); carries > 0; --carries, top -= size) item_.combine(top - size, top);
}

const std::byte* ItemStore::result(const Cell& cell) {
  const auto sums = partial_sums_.find(&cell);
  if (sums == partial_sums_.end()) return cell.value;
  const std::size_t size = item_.type.size;
  std::byte* const bottom = sums->second.data();
  std::byte* top = bottom + (std::popcount(static_cast<std::uint64_t>(cell.values)) - 1) * size;
  for (; top != bottom; top -= size) item_.combine(top - size, top);
  std::memcpy(cell.value, bottom, size);
  partial_sums_.erase(sums);
  return cell.value;
}

}  // namespace cnc::untiled
