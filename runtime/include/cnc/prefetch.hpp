// Fetches the cells of a later row while a row runs.
#pragma once

#include "cnc/types.hpp"
#include "cnc/words.hpp"

namespace cnc {

// While a kernel's buffers fit the cache, a prefetch only costs.
[[gnu::always_inline]] inline bool outgrow(Index cache_bytes, const auto&... buffers) {
  return (buffers.bytes() + ...) > cache_bytes;
}

// Into the second cache, since the first has no room for a row more. The cell need not exist.
template <class T>
[[gnu::always_inline]] inline void prefetch(const T& cell) {
  __builtin_prefetch(&cell, 0, 2);
}

template <class T>
[[gnu::always_inline]] inline void prefetch(WordsApart<T> cell) {
  for (int word = 0; word < words_of<T>; ++word) prefetch(cell.first[word * cell.stride]);
}

// fetch(x) prefetches the cells of the next row that lie beside step x.
template <class Fetch>
struct Ahead {
  bool pays;
  Fetch fetch;
};

template <class Fetch>
Ahead(bool, Fetch) -> Ahead<Fetch>;

struct NothingAhead {
  static constexpr bool pays = false;
  static void fetch(Index /*x*/) {}
};

}  // namespace cnc
