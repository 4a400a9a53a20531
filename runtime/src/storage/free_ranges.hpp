// The unused ranges of some memory. Neighbours join, so that pieces of one size can serve for another.
#pragma once

#include <cstddef>
#include <map>
#include <set>
#include <utility>

namespace cnc {

class FreeRanges {
 public:
  void add(std::byte* start, std::size_t bytes);

  // From the smallest range that is large enough. Null if there is none.
  std::byte* take(std::size_t bytes);

  // Removes the range that ends there, if any, and returns its length.
  std::size_t take_before(std::byte* end);

 private:
  using Ranges = std::map<std::byte*, std::size_t>;

  std::size_t remove(Ranges::iterator range);

  Ranges by_start_;
  std::set<std::pair<std::size_t, std::byte*>> by_length_;
};

}  // namespace cnc
