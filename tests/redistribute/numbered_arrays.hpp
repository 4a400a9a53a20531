// Distributed arrays whose cells hold their own global number, made by asking every cell for its owner.
#pragma once

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <numeric>
#include <random>
#include <string>
#include <vector>

#include "redistribute/layout.hpp"

namespace cnc::redistribution {

constexpr Index padding_cell = -1;

inline std::vector<Index> numbered_share(const std::vector<Index>& shape, const BlockCyclic& layout, int rank) {
  const auto position = layout.position(rank);
  if (!position) return {};
  std::vector<Index> cells{0};
  Index stride = 1;
  for (std::size_t axis = 0; axis < shape.size(); stride *= shape[axis++]) {
    const auto [block, ranks, first] = layout.axes[axis];
    std::vector<Index> wider;
    for (Index index = 0; index < shape[axis]; ++index) {
      if ((index / block + first) % ranks != (*position)[axis]) continue;
      for (const Index cell : cells) wider.push_back(cell == padding_cell ? cell : cell + index * stride);
    }
    if (axis < layout.leading.size()) wider.resize(cells.size() * layout.leading[axis], padding_cell);
    cells = wider;
  }
  return cells;
}

inline std::string describe(const Job& job) {
  std::string text = fmt::format("shape {}", job.shape);
  for (const BlockCyclic* layout : {&job.from, &job.to}) {
    text += layout == &job.from ? " from" : " to";
    for (const CyclicAxis& axis : layout->axes) text += fmt::format(" {}/{}+{}", axis.block, axis.ranks, axis.first);
    text += fmt::format(" on {}", layout->members);
  }
  return text;
}

class RandomProblems {
 public:
  Index between(Index least, Index most) { return least + static_cast<Index>(random_() % (most - least + 1)); }

  // Grids use any of the ranks, in any order.
  Job next(int ranks, Index dimensions) {
    constexpr std::array<Index, 4> longest_axis{0, 1500, 50, 14};
    Job job{.element_size = sizeof(Index)};
    for (Index axis = 0; axis < dimensions; ++axis) job.shape.push_back(between(0, longest_axis.at(dimensions)));
    job.from = layout(job.shape, ranks);
    job.to = layout(job.shape, ranks);
    return job;
  }

 private:
  BlockCyclic layout(const std::vector<Index>& shape, int ranks) {
    BlockCyclic result;
    int size = 1;
    for (const Index extent : shape) {
      const int along = between(0, 2) == 0 ? ranks / size : static_cast<int>(between(1, ranks / size));
      const Index block = between(1, between(0, 3) == 0 ? extent + 2 : 6);
      result.axes.push_back({block, along, static_cast<int>(between(0, along - 1))});
      size *= along;
    }
    std::shuffle(result.axes.begin(), result.axes.end(), random_);
    if (between(0, 1) == 0) {
      result.members.resize(ranks);
      std::iota(result.members.begin(), result.members.end(), 0);
      std::shuffle(result.members.begin(), result.members.end(), random_);
      result.members.resize(size);
    }
    return result;
  }

  std::mt19937_64 random_{5};  // Every rank and every run draws the same.
};

}  // namespace cnc::redistribution
