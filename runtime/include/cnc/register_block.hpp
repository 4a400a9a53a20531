// Runs many planes of an accumulating step with a block of its values held in vector registers.
// Each value still takes its steps in order, so the bits are those of the plain loops.
#pragma once

#include <type_traits>

#include "cnc/ranges.hpp"
#include "cnc/vector_row.hpp"

namespace cnc {

// 24 of 32 registers, or 12 of 16.
constexpr Index block_vectors = vector_bytes == 64 ? 4 : 2;
constexpr Index block_rows = 6;
constexpr Index block_depth = 16384 / (block_vectors * vector_bytes);  // A packed operand fills half of a first cache.

template <class T>
constexpr bool fits_registers = std::is_arithmetic_v<T> && sizeof(T) <= 8;

template <class T>
constexpr Index block_columns = fits_registers<T> ? block_vectors * vector_bytes / Index{sizeof(T)} : 1;

// The last wave of the unbroken run from `first` for which `holds`.
Index run_end(Index first, Index last, const auto& holds) {
  while (first <= last && holds(first)) ++first;
  return first - 1;
}

namespace detail {

template <Index Rows, class T>
[[gnu::noinline]] void accumulate_block(T* values, Index stride, Span waves, Index row, Index column,
                                        const auto& step) {
  constexpr Index columns = block_columns<T>;
  constexpr Index lanes = columns / block_vectors;
  using Vector [[gnu::vector_size(vector_bytes)]] = std::conditional_t<std::is_same_v<T, bool>, unsigned char, T>;

  Vector block[Rows][block_vectors];  // NOLINT(modernize-avoid-c-arrays): std::array drops the vector attribute.
  for (Index r = 0; r < Rows; ++r) __builtin_memcpy(block[r], values + r * stride, sizeof block[r]);
  for (Index wave = waves.first, slot = 0; wave <= waves.last; ++wave, slot += columns) {
#pragma GCC unroll 8
    for (Index r = 0; r < Rows; ++r) {
#pragma GCC unroll 4
      for (Index v = 0; v < block_vectors; ++v) {
        Vector next;
#pragma GCC unroll 64
        for (Index lane = 0; lane < lanes; ++lane) {
          next[lane] = step(block[r][v][lane], wave, row + r, column + v * lanes + lane, slot + v * lanes + lane);
        }
        block[r][v] = next;
      }
    }
  }
  for (Index r = 0; r < Rows; ++r) __builtin_memcpy(values + r * stride, block[r], sizeof block[r]);
}

template <class T>
void accumulate_edge(T* values, Index stride, Span waves, Span rows, Span columns, const auto& step) {
  for (Index wave = waves.first, slot = 0; wave <= waves.last; ++wave, slot += block_columns<T>) {
    for (Index r = 0; r < rows.size(); ++r) {
      for (Index c = 0; c < columns.size(); ++c) {
        values[r * stride + c] = step(values[r * stride + c], wave, rows.first + r, columns.first + c, slot + c);
      }
    }
  }
}

}  // namespace detail

// `plane` is the value at the first row and column. pack(wave, column, slot) copies the operands that vary along a row
// to `slot`, and step(value, wave, row, column, slot) gives the next value.
template <class T>
void accumulate(T* plane, Index stride, Span waves, Span rows, Span columns, const auto& pack, const auto& step) {
  if constexpr (fits_registers<T>) {
    constexpr Index width = block_columns<T>;
    for (Index wave = waves.first; wave <= waves.last; wave += block_depth) {
      const Span depth{wave, waves.last - wave < block_depth ? waves.last : wave + block_depth - 1};
      for (Index column = columns.first; column <= columns.last; column += width) {
        T* values = plane + (column - columns.first);
        if (columns.last - column + 1 < width) {
          for (Index w = 0; w < depth.size(); ++w) {
            for (Index c = column; c <= columns.last; ++c) pack(wave + w, c, w * width + c - column);
          }
          detail::accumulate_edge(values, stride, depth, rows, {column, columns.last}, step);
          break;
        }
        for (Index w = 0; w < depth.size(); ++w) {
          for (Index c = 0; c < width; ++c) pack(wave + w, column + c, w * width + c);
        }
        Index row = rows.first;
        for (; row + block_rows - 1 <= rows.last; row += block_rows, values += block_rows * stride) {
          detail::accumulate_block<block_rows>(values, stride, depth, row, column, step);
        }
        for (; row < rows.last; row += 2, values += 2 * stride) {
          detail::accumulate_block<2>(values, stride, depth, row, column, step);
        }
        if (row == rows.last) detail::accumulate_block<1>(values, stride, depth, row, column, step);
      }
    }
  }
}

}  // namespace cnc
