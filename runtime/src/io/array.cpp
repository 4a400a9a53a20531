#include "io/array.hpp"

#include <algorithm>

#include "model/signature.hpp"

namespace cnc {

HostArray::HostArray(ElementType type, std::vector<Index> shape, std::vector<ElementRun> part)
    : type_(type),
      shape_(std::move(shape)),
      part_(std::move(part)),
      mapping_(element_count(shape_) * type_.size, pages()) {}

HostArray::HostArray(ElementType type, std::vector<Index> shape, const File& file, std::size_t offset)
    : type_(type),
      shape_(std::move(shape)),
      part_{{0, element_count(shape_)}},
      mapping_(file, offset, element_count(shape_) * type_.size) {}

std::vector<ByteRange> HostArray::pages() const {
  std::vector<ByteRange> ranges;
  for (const auto [first, count] : paged_part()) ranges.push_back({first * type_.size, (first + count) * type_.size});
  return pages_under(ranges, page_bytes());
}

bool HostArray::holds(Index element) const {
  const auto after = std::ranges::upper_bound(part_, element, {}, &ElementRun::first);
  return after != part_.begin() && element < std::prev(after)->first + std::prev(after)->count;
}

std::size_t HostArray::part_bytes() const {
  std::size_t total = 0;
  for (const auto [begin, end] : pages()) total += end - begin;
  return total;
}

std::vector<ElementRun> HostArray::paged_part() const {
  std::vector<ElementRun> joined;
  for (const ElementRun run : part_) {
    if (!joined.empty() && (run.first - joined.back().first - joined.back().count) * type_.size < page_bytes()) {
      joined.back().count = run.first + run.count - joined.back().first;
    } else if (run.count > 0) {
      joined.push_back(run);
    }
  }
  return joined;
}

void HostArray::touch(int share, int shares) const {
  const std::size_t count = (part_bytes() + page_bytes() - 1) / page_bytes();
  const std::size_t first = count * share / shares * page_bytes();
  const std::size_t last = count * (share + 1) / shares * page_bytes();
  std::size_t passed = 0;
  for (const auto [begin, end] : pages()) {
    for (std::size_t offset = std::max(first, passed); offset < std::min(last, passed + end - begin);
         offset += page_bytes())
      data()[begin + offset - passed] = std::byte{0};
    passed += end - begin;
  }
}

}  // namespace cnc
