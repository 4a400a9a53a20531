// Address space, of zeros or of a file, of which only some pages will be used.
#pragma once

#include <cstddef>
#include <memory>
#include <vector>

#include "io/file.hpp"

namespace cnc {

struct ByteRange {
  std::size_t begin = 0;
  std::size_t end = 0;

  bool operator==(const ByteRange&) const = default;
};

// The whole pages under sorted ranges, with neighbours joined.
std::vector<ByteRange> pages_under(const std::vector<ByteRange>& ranges, std::size_t page);

// Joins sorted ranges across their shortest gaps, until there are at most `most`.
std::vector<ByteRange> at_most(std::size_t most, const std::vector<ByteRange>& ranges);

class Mapping {
 public:
  // Only the pages `used` may be touched. Throws RunError if there is no room.
  Mapping(std::size_t bytes, const std::vector<ByteRange>& used);

  // The bytes of a file from `offset` on, each page of which is read when it is first touched. Throws RunError.
  Mapping(const File& file, std::size_t offset, std::size_t bytes);

  [[nodiscard]] std::byte* data() const { return data_; }

 private:
  struct Unmap {
    std::size_t length;
    void operator()(void* start) const;
  };

  // At `place` if that is free, and otherwise anywhere. Returns null if there is no room.
  void* map(void* place, std::size_t length);
  bool map_whole(std::size_t bytes);
  bool map_pieces(std::size_t bytes, const std::vector<ByteRange>& used);

  std::vector<std::unique_ptr<void, Unmap>> pieces_;
  std::byte* data_ = nullptr;
};

}  // namespace cnc
