// Runs many planes of an accumulating step with a block of its values held in vector registers.
// Each value still takes its steps in order, so the bits are those of the plain loops.
#pragma once

#include <array>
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
constexpr Index block_lanes = fits_registers<T> ? vector_bytes / Index{sizeof(T)} : 1;

template <class T>
constexpr Index block_columns = block_vectors * block_lanes<T>;

// An operand that all lanes of a row of `Value`s share.
template <class Value, class T>
struct InLanes {
  [[gnu::always_inline]] const T& operator[](Index /*lane*/) const { return operand; }

  T operand;
};

#if defined(__x86_64__) && !defined(__clang__)
// GCC would negate it once for all lanes, which takes two instructions more than folding that into a multiply-add.
// So it is not told that the lanes are equal.
template <class T>
  requires std::is_floating_point_v<T> && fits_registers<T>
class InLanes<T, T> {
 public:
  [[gnu::always_inline]] explicit InLanes(T operand) {
    Vector all = operand - Vector{};
    asm("" : "+v"(all));
    lanes_ = all;
  }

  [[gnu::always_inline]] T operator[](Index lane) const { return lanes_[lane]; }

 private:
  using Vector [[gnu::vector_size(vector_bytes)]] = T;

  Vector lanes_;
};
#endif

namespace detail {

// GCC would turn a plain copy into a memcpy, and move the block through the stack.
template <class T>
[[gnu::always_inline]] inline T copied(T value) {
#if __GNUC__ >= 12 && !defined(__clang__) && !defined(__CUDACC__)
  return __builtin_assoc_barrier(value);
#else
  return value;
#endif
}

// One loop for each vector of a row. Once they are vectorised, every vector is a variable that a register can hold.
template <class T>
[[gnu::always_inline]] inline void for_each_column(const auto& visit) {
#pragma GCC unroll 4
  for (Index v = 0; v < block_vectors; ++v) {
    one_vector<block_lanes<T>>(
        0, [&](Index lane) __attribute__((always_inline)) { visit(v * block_lanes<T> + lane, lane); });
  }
}

template <Index Rows, class T>
[[gnu::noinline]] void accumulate_block(T* values, Index stride, Span waves, Index row, Index column,
                                        const auto& in_row) {
  alignas(vector_bytes) std::array<std::array<T, block_columns<T>>, Rows> block;
#pragma GCC unroll 8
  for (Index r = 0; r < Rows; ++r) {
    for_each_column<T>([&](Index c, Index)
                           __attribute__((always_inline)) { block[r][c] = copied(values[r * stride + c]); });
  }
  for (Index wave = waves.first, slot = 0; wave <= waves.last; ++wave, slot += block_columns<T>) {
#pragma GCC unroll 8
    for (Index r = 0; r < Rows; ++r) {
      in_row(wave, row + r, [&](const auto& step) __attribute__((always_inline)) {
        for_each_column<T>([&](Index c, Index lane) __attribute__((always_inline)) {
          block[r][c] = step(block[r][c], column + c, slot + c, lane);
        });
      });
    }
  }
#pragma GCC unroll 8
  for (Index r = 0; r < Rows; ++r) {
    for_each_column<T>([&](Index c, Index)
                           __attribute__((always_inline)) { values[r * stride + c] = copied(block[r][c]); });
  }
}

template <class T>
void accumulate_edge(T* values, Index stride, Span waves, Span rows, Span columns, const auto& in_row) {
  for (Index wave = waves.first, slot = 0; wave <= waves.last; ++wave, slot += block_columns<T>) {
    for (Index r = 0; r < rows.size(); ++r) {
      in_row(wave, rows.first + r, [&](const auto& step) __attribute__((always_inline)) {
        for (Index c = 0; c < columns.size(); ++c) {
          values[r * stride + c] = step(values[r * stride + c], columns.first + c, slot + c, 0);
        }
      });
    }
  }
}

template <class T>
void accumulate_box(T* plane, Index stride, Span waves, Span rows, Span columns, const auto& pack, const auto& in_row) {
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
          accumulate_edge(values, stride, depth, rows, {column, columns.last}, in_row);
          break;
        }
        for (Index w = 0; w < depth.size(); ++w) {
          for (Index c = 0; c < width; ++c) pack(wave + w, column + c, w * width + c);
        }
        Index row = rows.first;
        for (; row + block_rows - 1 <= rows.last; row += block_rows, values += block_rows * stride) {
          accumulate_block<block_rows>(values, stride, depth, row, column, in_row);
        }
        for (; row < rows.last; row += 2, values += 2 * stride) {
          accumulate_block<2>(values, stride, depth, row, column, in_row);
        }
        if (row == rows.last) accumulate_block<1>(values, stride, depth, row, column, in_row);
      }
    }
  }
}

}  // namespace detail

// Whether a box has whole blocks, and enough waves to pay for moving them into registers.
template <class T>
constexpr bool gains_from_registers(Span waves, Span rows, Span columns) {
  return fits_registers<T> && waves.size() > 1 && rows.size() > 1 && columns.size() >= block_columns<T>;
}

// held(row, column) is a value's place. pack(wave, column, slot) copies the operands that vary along a row to `slot`,
// and in_row(wave, row, use) calls use(step), where step(value, column, slot, lane) gives the next value.
[[gnu::always_inline]] inline void accumulate(const auto& held, Span waves, Span rows, Span columns, const auto& pack,
                                              const auto& in_row) {
  auto* const corner = &held(rows.first, columns.first);
  const Index stride = rows.size() > 1 ? &held(rows.first + 1, columns.first) - corner : 0;
  detail::accumulate_box(corner, stride, waves, rows, columns, pack, in_row);
}

}  // namespace cnc
