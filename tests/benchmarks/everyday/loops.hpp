// Helpers for plain loops that everyday.py calls: sizes first, then inputs, then outputs, all row-major.
#pragma once

#include <algorithm>
#include <cmath>
#include <complex>
#include <cstdint>
#include <utility>
#include <vector>

using Index = std::int64_t;
using Byte = std::uint8_t;

// A grid with a rim of zeros. grid[i][j] takes indices from -rim.
template <class T>
struct Grid {
  Index height, width, rim;
  std::vector<T> cells;

  Grid(Index height, Index width, Index rim = 1, const T* values = nullptr)
      : height(height), width(width), rim(rim), cells((height + 2 * rim) * (width + 2 * rim)) {
    for (Index i = 0; values && i < height; ++i) std::copy_n(values + i * width, width, (*this)[i]);
  }
  T* operator[](Index i) { return &cells[(i + rim) * (width + 2 * rim) + rim]; }
  void save(T* values) {
    for (Index i = 0; i < height; ++i) std::copy_n((*this)[i], width, values + i * width);
  }
};
