#include "call/growing_outputs.hpp"

#include <algorithm>

#include "cli/size_solver.hpp"

namespace cnc {

bool has_room(const Signature& signature, const Signature::Array& output, std::span<const Index> room,
              std::span<const Index> sizes) {
  const std::vector<Expr> formulas = extents(output);
  const std::vector<Index> lengths = shape(output, sizes);
  if (lengths.size() != room.size()) return false;
  for (std::size_t axis = 0; axis < room.size(); ++axis) {
    const bool grows = signature.stop && std::ranges::count(sizes_in(formulas[axis]), signature.stop->size) > 0;
    if (grows ? lengths[axis] > room[axis] : lengths[axis] != room[axis]) return false;
  }
  return true;
}

std::vector<Index> capped_sizes(const Signature& signature, const std::vector<CallerArray>& outputs,
                                std::vector<Index> sizes) {
  if (!signature.stop) return sizes;
  Index& limit = sizes[signature.stop->size];
  const auto fits = [&](Index value) {
    limit = value;
    for (std::size_t output = 0; output < outputs.size(); ++output) {
      if (outputs[output].is_unmade()) continue;
      if (!has_room(signature, signature.outputs[output], outputs[output].shape(), sizes)) return false;
    }
    return true;
  };
  const Index given = limit;
  if (fits(given)) return sizes;
  Index low = -1;
  for (Index high = given; high - low > 1;) {
    const Index middle = low + (high - low) / 2;
    (fits(middle) ? low : high) = middle;
  }
  for (limit = low; limit >= 0 && !meets_requirements(signature, sizes);) --limit;
  if (limit < 0) limit = given;  // The caller then hears which array is wrong.
  return sizes;
}

HostArray in_corner_of(const std::vector<Index>& room, const HostArray& array) {
  const std::vector<Index>& own = array.shape();
  std::vector<ElementRun> rows;
  std::vector<ElementRun> moved;
  for (auto [first, count] : array.part()) {
    while (count > 0) {
      const Index length = std::min(count, own.back() - first % own.back());
      Index place = 0;
      Index stride = 1;
      for (Index rest = first, axis = std::ssize(own) - 1; axis >= 0; rest /= own[axis], stride *= room[axis], --axis)
        place += rest % own[axis] * stride;
      rows.push_back({first, length});
      moved.push_back({place, length});
      first += length;
      count -= length;
    }
  }
  HostArray wide(array.type(), room, moved);
  for (std::size_t row = 0; row < rows.size(); ++row)
    std::ranges::copy(array.bytes(rows[row]), wide.at(moved[row].first));
  return wide;
}

}  // namespace cnc
