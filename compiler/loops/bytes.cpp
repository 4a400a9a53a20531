// Finds the rows that gain from a copy for small bytes.
#include <algorithm>
#include <bit>

#include "ir/expressions.hpp"
#include "loops/rewrites.hpp"

namespace cncc::loops {
namespace {

using Stretch = VectorRow::SmallBytes::Stretch;

constexpr std::size_t fewest_loads = 4;  // With fewer, widening them costs no more than looking at them first.
constexpr Index widest_gap = 8;          // Less than a row of one vector, so that steps read all of a stretch.

// How many cells further along one row of memory `place` lies than `start`.
std::optional<Index> cells_from(const Kernel& kernel, const Place& start, Place place) {
  if (place.holder != start.holder || place.back != start.back) return std::nullopt;
  const int unit = kernel.buffer_of(place).unit_dimension;
  const Expr distance = ir::subtract(std::exchange(place.indices[unit], start.indices[unit]), start.indices[unit]);
  return place.indices == start.indices && ir::is_constant(distance) ? std::optional(distance.value) : std::nullopt;
}

void cover(const Kernel& kernel, const Place& place, std::vector<Stretch>& stretches) {
  for (Stretch& stretch : stretches) {
    const std::optional<Index> distance = cells_from(kernel, stretch.start, place);
    if (!distance || *distance < -widest_gap || *distance > stretch.beyond + widest_gap) continue;
    stretch = *distance < 0 ? Stretch{place, stretch.beyond - *distance}
                            : Stretch{stretch.start, std::max(stretch.beyond, *distance)};
    return;
  }
  stretches.push_back({place});
}

std::vector<Load*> byte_loads(const Kernel& kernel, Call& call, int variable) {
  std::vector<Load*> loads;
  for (Read& read : call.reads) {
    for (Load& load : read.cells) {
      const Place* const place = certain_place(load);
      if (place == nullptr || place->kind == Place::Kind::local) continue;
      const Buffer& buffer = kernel.buffer_of(*place);
      if (buffer.bytes && !buffer.gathers && buffer.unit_stride == 1 && runs_along_memory(kernel, *place, variable))
        loads.push_back(&load);
    }
  }
  return loads;
}

void narrow(Kernel& kernel, VectorRow& row) {
  Call* const call = only_call(row.body);
  if (call == nullptr || row.stride != 1 || row.group) return;
  const std::vector<Load*> loads = byte_loads(kernel, *call, row.range.variable);
  if (loads.size() < fewest_loads) return;
  // The sum of them all fits a signed byte, so a body may subtract some too.
  const auto limit = static_cast<Index>(std::bit_floor(INT8_MAX / loads.size() + 1)) - 1;
  if (limit == 0) return;

  VectorRow::SmallBytes small{.flag = kernel.add_variable("small"), .limit = limit};
  for (Load* load : loads) {
    load->limit = limit;
    Place start = load->choices[0].place;
    for (Expr& index : start.indices) index = substituted(index, row.range.variable, row.range.first);
    cover(kernel, start, small.stretches);
  }
  call->small = small.flag;
  row.small = std::move(small);
}

}  // namespace

void narrow_bytes(Kernel& kernel) {
  rewrite(kernel.body, [&](Node node) -> Nodes {
    if (VectorRow* const row = node.as<VectorRow>()) narrow(kernel, *row);
    return {std::move(node)};
  });
}

}  // namespace cncc::loops
