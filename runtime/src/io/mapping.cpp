#include "io/mapping.hpp"

#include <fmt/format.h>
#include <sys/mman.h>

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <fstream>
#include <limits>
#include <mutex>
#include <numeric>
#include <system_error>

#include "model/errors.hpp"
#include "model/resources.hpp"

namespace cnc {
namespace {

constexpr std::size_t huge_page_bytes = std::size_t{2} << 20;  // A multiple of every size of ordinary page.
constexpr std::size_t most_pieces = 8192;                      // Linux allows a process 65,530 mappings.

std::size_t rounded_down(std::size_t bytes, std::size_t unit) { return bytes / unit * unit; }
std::size_t rounded_up(std::size_t bytes, std::size_t unit) { return rounded_down(bytes + unit - 1, unit); }

ByteRange widest_unmapped_range() {
  ByteRange widest;
  ByteRange gap;
  std::ifstream maps("/proc/self/maps");
  char dash = 0;
  // The upper half of the addresses is the kernel's.
  for (ByteRange mapped; maps >> std::hex >> mapped.begin >> dash >> mapped.end && mapped.begin <= INTPTR_MAX;) {
    gap.end = mapped.begin;
    if (gap.end > gap.begin && gap.end - gap.begin > widest.end - widest.begin) widest = gap;
    gap.begin = mapped.end;
    maps.ignore(std::numeric_limits<std::streamsize>::max(), '\n');
  }
  return widest;
}

}  // namespace

std::vector<ByteRange> pages_under(const std::vector<ByteRange>& ranges, std::size_t page) {
  std::vector<ByteRange> pages;
  for (const auto [begin, end] : ranges) {
    if (begin == end) continue;
    if (pages.empty() || pages.back().end < rounded_down(begin, page)) pages.push_back({rounded_down(begin, page)});
    pages.back().end = rounded_up(end, page);
  }
  return pages;
}

std::vector<ByteRange> at_most(std::size_t most, const std::vector<ByteRange>& ranges) {
  if (ranges.size() <= most) return ranges;
  std::vector<std::size_t> starts(ranges.size());
  std::iota(starts.begin(), starts.end(), 0);
  std::ranges::stable_sort(starts.begin() + 1, starts.end(), std::greater(),
                           [&](std::size_t range) { return ranges[range].begin - ranges[range - 1].end; });
  starts.resize(most);
  std::ranges::sort(starts);
  starts.push_back(ranges.size());

  std::vector<ByteRange> joined(most);
  for (std::size_t i = 0; i < most; ++i) joined[i] = {ranges[starts[i]].begin, ranges[starts[i + 1] - 1].end};
  return joined;
}

// Pages that are never touched cost nothing, except under `ulimit -v`.
Mapping::Mapping(std::size_t bytes, const std::vector<ByteRange>& used) {
  const bool all_used = used == pages_under({{0, bytes}}, page_bytes());
  if (!(all_used || std::isinf(mapping_limit()) ? map_whole(bytes) : map_pieces(bytes, used))) {
    throw RunError(fmt::format("there is no room in memory for an array of {} bytes{}", bytes,
                               std::isinf(mapping_limit()) ? "" : "; see ulimit -v and ulimit -d"));
  }
  // A huge page is worth having only where all of it is used. This is advice: the kernel may decline it.
  for (const ByteRange range : used) {
    const std::size_t begin = rounded_up(range.begin, huge_page_bytes);
    const std::size_t end = rounded_down(range.end, huge_page_bytes);
    if (begin < end) madvise(data_ + begin, end - begin, MADV_HUGEPAGE);
  }
}

Mapping::Mapping(const File& file, std::size_t offset, std::size_t bytes) {
  void* const start = mmap(nullptr, offset + bytes, PROT_READ, MAP_PRIVATE, file.descriptor(), 0);
  if (start == MAP_FAILED)
    throw RunError(fmt::format("cannot map '{}': {}", file.label(), std::generic_category().message(errno)));
  pieces_.emplace_back(start, Unmap{offset + bytes});
  data_ = static_cast<std::byte*>(start) + offset;
}

void Mapping::Unmap::operator()(void* start) const { munmap(start, length); }

void* Mapping::map(void* place, std::size_t length) {
  void* const start = mmap(place, length, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (start == MAP_FAILED) return nullptr;
  pieces_.emplace_back(start, Unmap{length});
  madvise(start, length, MADV_NOHUGEPAGE);
  return start;
}

bool Mapping::map_whole(std::size_t bytes) {
  std::size_t length = bytes + huge_page_bytes + page_bytes();
  void* start = map(nullptr, length);
  if (start != nullptr) data_ = static_cast<std::byte*>(std::align(huge_page_bytes, bytes, start, length));
  return start != nullptr;
}

// Nothing can reserve the addresses between the pieces, so the array lies far from where other mappings grow.
bool Mapping::map_pieces(std::size_t bytes, const std::vector<ByteRange>& used) {
  static std::mutex choosing;
  const std::scoped_lock lock(choosing);
  const ByteRange room = widest_unmapped_range();
  if (room.end - room.begin < bytes + 2 * huge_page_bytes) return false;
  // NOLINTNEXTLINE(performance-no-int-to-ptr): no object lies there yet.
  data_ = reinterpret_cast<std::byte*>(rounded_down(std::midpoint(room.begin, room.end - bytes), huge_page_bytes));
  return std::ranges::all_of(at_most(most_pieces, used), [&](ByteRange piece) {
    return map(data_ + piece.begin, piece.end - piece.begin) == data_ + piece.begin;
  });
}

}  // namespace cnc
