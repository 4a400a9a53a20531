// Row-major arrays for the plain loops that the graphs are compared with.
#pragma once

#include <algorithm>
#include <array>
#include <functional>
#include <numeric>
#include <random>
#include <stdexcept>
#include <type_traits>
#include <vector>

#include "cnc/types.hpp"

namespace cnc::graphs {

template <class T>
class Array {
 public:
  explicit Array(std::vector<Index> extents, T value = {})
      : shape(std::move(extents)), cells(std::reduce(shape.begin(), shape.end(), Index{1}, std::multiplies()), value) {}

  template <class... Indices>
  T& operator()(Indices... indices) {
    return cells.at(offset({indices...}));
  }

  template <class... Indices>
  T operator()(Indices... indices) const {
    return cells.at(offset({indices...}));
  }

  template <class... Indices>
  [[nodiscard]] T or_zero(Indices... indices) const {
    const Index found = offset({indices...});
    return found < 0 ? T{} : cells[found];
  }

  std::vector<Index> shape;
  std::vector<T> cells;

 private:
  // Negative outside the array.
  [[nodiscard]] Index offset(std::initializer_list<Index> indices) const {
    if (indices.size() != shape.size()) throw std::logic_error("wrong number of indices");
    Index result = 0;
    auto extent = shape.begin();
    for (const Index index : indices) {
      if (index < 0 || index >= *extent) return -1;
      result = result * *extent++ + index;
    }
    return result;
  }
};

using Reals = Array<double>;

template <class T>
Array<T> scalar(T value) {
  return Array<T>({}, value);
}

// Seeded values in [0, limit).
template <class T = double>
Array<T> noise(std::vector<Index> shape, unsigned seed, double limit = 1) {
  std::mt19937 random(seed);
  Array<T> array(std::move(shape));
  for (T& cell : array.cells) cell = static_cast<T>(limit * static_cast<double>(random() % 4096) / 4096);
  return array;
}

inline Reals transposed(const Reals& a) {
  Reals result({a.shape[1], a.shape[0]});
  for (Index i = 0; i < a.shape[0]; ++i) {
    for (Index j = 0; j < a.shape[1]; ++j) result(j, i) = a(i, j);
  }
  return result;
}

// `b` is a matrix or a vector.
inline Reals product(const Reals& a, const Reals& b) {
  std::vector<Index> shape = b.shape;
  shape[0] = a.shape[0];
  const Index columns = b.shape.size() == 2 ? b.shape[1] : 1;
  Reals result(shape);
  for (Index i = 0; i < a.shape[0]; ++i) {
    for (Index j = 0; j < columns; ++j) {
      for (Index k = 0; k < a.shape[1]; ++k) result.cells[i * columns + j] += a(i, k) * b.cells[k * columns + j];
    }
  }
  return result;
}

// Well conditioned, with a positive diagonal.
inline Reals lower_triangle(Index n, unsigned seed) {
  Reals lower = noise({n, n}, seed);
  for (Index i = 0; i < n; ++i) {
    lower(i, i) += static_cast<double>(n);
    for (Index j = i + 1; j < n; ++j) lower(i, j) = 0;
  }
  return lower;
}

}  // namespace cnc::graphs
