#include "redistribute/layout.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <string>

#include "model/errors.hpp"

namespace cnc {

Index CyclicAxis::local_extent(Index extent, int coordinate) const {
  const Index turn = floor_mod(coordinate - first, ranks);
  const Index whole_blocks = extent / block;
  return ceil_div(whole_blocks - turn, ranks) * block + (whole_blocks % ranks == turn ? extent % block : 0);
}

Index CyclicAxis::global_index(Index local_index, int coordinate) const {
  return (local_index / block * ranks + floor_mod(coordinate - first, ranks)) * block + local_index % block;
}

std::optional<std::vector<int>> BlockCyclic::position(int rank) const {
  const auto member = std::ranges::find(members, rank);
  if (!members.empty() && member == members.end()) return std::nullopt;
  int place = members.empty() ? rank : static_cast<int>(member - members.begin());
  std::vector<int> coordinates(axes.size());
  for (std::size_t axis = axes.size(); axis-- > 0; place /= axes[axis].ranks) {
    coordinates[axis] = place % axes[axis].ranks;
  }
  if (place != 0) return std::nullopt;
  return coordinates;
}

std::vector<Index> BlockCyclic::local_shape(const std::vector<Index>& shape, int rank) const {
  std::vector<Index> local(axes.size());
  if (const auto coordinates = position(rank)) {
    for (std::size_t axis = 0; axis < axes.size(); ++axis) {
      local[axis] = axes[axis].local_extent(shape.at(axis), (*coordinates)[axis]);
    }
  }
  return local;
}

namespace redistribution {
namespace {

// Each of these gives what is wrong, or an empty string.
std::string grid_fault(const BlockCyclic& layout, int ranks) {
  Index size = 1;
  for (const CyclicAxis& axis : layout.axes) {
    if (axis.block < 1) return fmt::format("a block size of {}", axis.block);
    if (axis.ranks < 1) return fmt::format("an axis of {} ranks", axis.ranks);
    if (axis.first < 0 || axis.first >= axis.ranks) {
      return fmt::format("its first block at coordinate {}, on an axis of {} ranks", axis.first, axis.ranks);
    }
    size *= axis.ranks;
    if (size > ranks) return fmt::format("a grid larger than the communicator's {} ranks", ranks);
  }
  if (!layout.members.empty() && std::ssize(layout.members) != size) {
    return fmt::format("{} members for a grid of {}", layout.members.size(), size);
  }
  std::vector<bool> seen(ranks);
  for (const int member : layout.members) {
    if (member < 0 || member >= ranks) return fmt::format("the member {}, which is not in the communicator", member);
    if (seen[member]) return fmt::format("the member {} twice", member);
    seen[member] = true;
  }
  return {};
}

std::string leading_fault(const std::vector<Index>& shape, const BlockCyclic& layout, int rank) {
  if (!layout.leading.empty() && layout.leading.size() + 1 != shape.size()) {
    return fmt::format("{} leading dimensions for {} axes", layout.leading.size(), shape.size());
  }
  const std::vector<Index> local = layout.local_shape(shape, rank);
  for (std::size_t axis = 0; axis < layout.leading.size(); ++axis) {
    if (layout.leading[axis] < local[axis]) {
      return fmt::format("a leading dimension of {} for {} cells on rank {}", layout.leading[axis], local[axis], rank);
    }
  }
  return {};
}

}  // namespace

void check_layout(const char* role, const std::vector<Index>& shape, const BlockCyclic& layout, int rank, int ranks) {
  std::string fault = layout.axes.size() == shape.size()
                          ? grid_fault(layout, ranks)
                          : fmt::format("{} axes for an array of {}", layout.axes.size(), shape.size());
  if (fault.empty()) fault = leading_fault(shape, layout, rank);
  if (!fault.empty()) throw RunError(fmt::format("redistribute: the {} layout has {}", role, fault));
}

BlockCyclic with_clipped_blocks(const std::vector<Index>& shape, BlockCyclic layout) {
  for (std::size_t axis = 0; axis < shape.size(); ++axis) {
    layout.axes[axis].block = std::min(layout.axes[axis].block, std::max<Index>(shape[axis], 1));
  }
  return layout;
}

int rank_at(const BlockCyclic& layout, const std::vector<int>& position) {
  int place = 0;
  for (std::size_t axis = 0; axis < position.size(); ++axis) place = place * layout.axes[axis].ranks + position[axis];
  return layout.members.empty() ? place : layout.members[place];
}

std::vector<Index> local_strides(const Job& job, const BlockCyclic& layout, int rank) {
  std::vector<Index> allocated = layout.local_shape(job.shape, rank);
  std::ranges::copy(layout.leading, allocated.begin());
  std::vector<Index> strides{job.element_size};
  for (const Index extent : allocated) strides.push_back(strides.back() * extent);
  return strides;
}

Index largest_share(const Job& job) {
  const auto share = [&](const BlockCyclic& layout) {
    Index bytes = job.element_size;
    for (std::size_t axis = 0; axis < job.shape.size(); ++axis) {
      bytes *= layout.axes[axis].local_extent(job.shape[axis], layout.axes[axis].first);
    }
    return bytes;
  };
  return std::max(share(job.from), share(job.to));
}

}  // namespace redistribution
}  // namespace cnc
