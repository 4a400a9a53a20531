// Outputs whose shapes depend on the size that a `stop` chooses. The caller's array is then only the room for one.
#pragma once

#include <span>
#include <vector>

#include "call/caller_array.hpp"
#include "io/array.hpp"
#include "model/signature.hpp"

namespace cnc {

// Whether an array of this shape can take the output: an axis that the `stop` decides may be longer than it need be.
bool has_room(const Signature& signature, const Signature::Array& output, std::span<const Index> room,
              std::span<const Index> sizes);

// The sizes, with the limit lowered as far as the arrays demand.
std::vector<Index> capped_sizes(const Signature& signature, const std::vector<CallerArray>& outputs,
                                std::vector<Index> sizes);

// The array's part, at the same coordinates of a larger one.
HostArray in_corner_of(const std::vector<Index>& room, const HostArray& array);

}  // namespace cnc
