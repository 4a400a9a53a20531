#pragma once

#include "cnc/ranges.hpp"

namespace cnc {

// Calls visit(indices...) for each cell of the ranges, in row-major order.
template <std::size_t Rank>
void for_each_index(const Span (&spans)[Rank], const auto& visit, auto... outer) {
  if constexpr (sizeof...(outer) == Rank) {
    visit(outer...);
  } else {
    const Span span = spans[sizeof...(outer)];
    for (Index index = span.first; index <= span.last; ++index) for_each_index(spans, visit, outer..., index);
  }
}

}  // namespace cnc
