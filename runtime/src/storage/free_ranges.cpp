#include "storage/free_ranges.hpp"

namespace cnc {

std::size_t FreeRanges::remove(Ranges::iterator range) {
  const auto [start, bytes] = *range;
  by_length_.erase({bytes, start});
  by_start_.erase(range);
  return bytes;
}

std::size_t FreeRanges::take_before(std::byte* end) {
  auto range = by_start_.lower_bound(end);
  if (range == by_start_.begin()) return 0;
  --range;
  return range->first + range->second == end ? remove(range) : 0;
}

void FreeRanges::add(std::byte* start, std::size_t bytes) {
  if (const auto next = by_start_.find(start + bytes); next != by_start_.end()) bytes += remove(next);
  const std::size_t before = take_before(start);
  by_start_.emplace(start - before, before + bytes);
  by_length_.emplace(before + bytes, start - before);
}

std::byte* FreeRanges::take(std::size_t bytes) {
  const auto fit = by_length_.lower_bound({bytes, nullptr});
  if (fit == by_length_.end()) return nullptr;
  std::byte* const start = fit->second;
  if (const std::size_t length = remove(by_start_.find(start)); length > bytes) add(start + bytes, length - bytes);
  return start;
}

}  // namespace cnc
