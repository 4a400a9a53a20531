// Moves structs word by word, and keeps their words apart in a tile's scratch.
#pragma once

#include <cstddef>
#include <cstdint>
#include <type_traits>

#include "cnc/types.hpp"

namespace cnc {

// The pieces, each as large as its alignment, in which a value moves.
template <class T>
constexpr int words_of = std::is_class_v<T> && sizeof(T) <= 16 * alignof(T) ? sizeof(T) / alignof(T) : 1;

// A cell whose words lie `stride` bytes apart. A row of such cells fills vectors with no shuffling.
template <class T>
struct WordsApart {
  std::byte* first;
  Index stride;
};

// `cell = value`. GCC vectorises the store of a struct only if it goes word by word.
template <class T>
[[gnu::always_inline]] inline void put(WordsApart<T> cell, const T& value) {
  constexpr std::size_t size = sizeof(T) / words_of<T>;
#pragma GCC unroll 16
  for (int word = 0; word < words_of<T>; ++word)
    __builtin_memcpy(cell.first + word * cell.stride, reinterpret_cast<const char*>(&value) + word * size, size);
}

template <class T>
[[gnu::always_inline]] inline void put(T& cell, const T& value) {
  if constexpr (std::is_class_v<T>) {
    put(WordsApart<T>{reinterpret_cast<std::byte*>(&cell), alignof(T)}, value);
  } else {
    cell = value;
  }
}

// The value in a cell. GCC would copy a whole struct to the stack, and take its fields from there one at a time.
template <class T>
[[gnu::always_inline]] inline T got(WordsApart<T> cell) {
  T value{};
#pragma GCC unroll 16
  for (int word = 0; word < words_of<T>; ++word)
    __builtin_memcpy(reinterpret_cast<char*>(&value) + word * alignof(T), cell.first + word * cell.stride, alignof(T));
  return value;
}

template <class T>
[[gnu::always_inline]] inline T got(const T& cell) {
  if constexpr (std::is_class_v<T> && sizeof(T) == words_of<T> * alignof(T)) {
    T value{};
    put(value, cell);
    return value;
  } else {
    return cell;
  }
}

// In place of a folded buffer's type, if its kernel takes no reference to a cell.
template <class T>
struct InWords {};

namespace detail {

template <class T>
struct Scratch {
  using Word = T;
  [[gnu::always_inline]] static T& cell(Word* first, Index /*stride*/) { return *first; }
};

template <class T>
struct Scratch<InWords<T>> : Scratch<T> {};

template <class T>
  requires(words_of<T> > 1)
struct Scratch<InWords<T>> {
  using Word = std::byte[alignof(T)];
  [[gnu::always_inline]] static WordsApart<T> cell(Word* first, Index stride) { return {*first, stride}; }
};

}  // namespace detail
}  // namespace cnc
