// `min` and `max` of indices, as generated code spells them.
#pragma once

#include "cnc/types.hpp"

namespace cnc {

constexpr Index least(Index only) { return only; }
constexpr Index least(Index a, Index b, auto... rest) { return least(a < b ? a : b, rest...); }
constexpr Index greatest(Index only) { return only; }
constexpr Index greatest(Index a, Index b, auto... rest) { return greatest(a > b ? a : b, rest...); }

}  // namespace cnc
