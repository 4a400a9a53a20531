// Where a read goes whose index may lie outside first..last. Each maps an index once, so the result may be outside too.
#pragma once

#include "cnc/types.hpp"

namespace cnc::border {

constexpr Index wrap(Index index, Index first, Index last) {
  const Index length = last - first + 1;
  return index + (index < first ? length : 0) - (index > last ? length : 0);
}

constexpr Index clamp(Index index, Index first, Index last) {
  return index < first ? first : index > last ? last : index;
}

constexpr Index mirror(Index index, Index first, Index last) {
  return index < first ? 2 * first - index : index > last ? 2 * last - index : index;
}

}  // namespace cnc::border
