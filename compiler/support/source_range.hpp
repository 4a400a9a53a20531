#pragma once

#include <cstddef>

namespace cncc {

// Bytes [begin, end) of one loaded file.
struct SourceRange {
  int file = 0;
  std::size_t begin = 0;
  std::size_t end = 0;
};

}  // namespace cncc
