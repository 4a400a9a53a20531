#include "untiled/item_store.hpp"

#include <algorithm>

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

void ItemStore::put(Cell& cell, const std::byte* value) const {
  if (cell.has_value) {
    item_.combine(cell.value, value);
  } else {
    std::memcpy(cell.value, value, item_.type.size);
  }
  cell.has_value = true;
}

}  // namespace cnc::untiled
