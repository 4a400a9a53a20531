#include "storage/sum_tree.hpp"

#include <bit>
#include <cstdint>

namespace cnc {
namespace {

// Leaves the total in the first summand. A missing subtree adds nothing, so the tree forks at the highest bit in
// which the leaves differ.
void add_tree(const Adder& adder, std::span<Summand> sorted) {
  if (sorted.size() == 1) return;
  const auto fork = static_cast<Index>(
      std::bit_floor(static_cast<std::uint64_t>(sorted.front().place.leaf ^ sorted.back().place.leaf)));
  const auto is_left = [&](const Summand& summand) { return (summand.place.leaf & fork) == 0; };
  // One tile's block may arrive in disjoint parts.
  const std::size_t left =
      fork == 0 ? sorted.size() / 2 : std::ranges::partition_point(sorted, is_left) - sorted.begin();
  add_tree(adder, sorted.first(left));
  add_tree(adder, sorted.subspan(left));
  adder.add(sorted.front(), sorted[left]);
  sorted[left].block = {};
}

}  // namespace

SuperItem Adder::identities(const Box& cells, int unit_dimension) const {
  SuperItem block = allocate_super_item(pool, cells, element_size, unit_dimension);
  reducer.reset(block.memory.data(), static_cast<Index>(volume(cells)));
  return block;
}

void Adder::add(Summand& left, const Summand& right) const {
  const View& added = right.block.view;
  if (!left.scratch || !contains(left.block.view.box, added.box)) {
    const View& old = left.block.view;
    Hull both{old.box, true};
    both.add(added.box);
    SuperItem sum = identities(both.box);
    copy_cells(sum.view, old, old.box, element_size);
    left.block = std::move(sum);
    left.scratch = true;
  }
  combine_cells(left.block.view, added, added.box, element_size, reducer);
}

void Adder::add_trees(std::span<Summand> summands, const View& into) const {
  std::ranges::sort(summands, {}, [](const Summand& each) { return std::pair(each.place.tree, each.place.leaf); });
  while (!summands.empty()) {
    const auto same_tree = [&](const Summand& each) { return each.place.tree == summands.front().place.tree; };
    const std::size_t count = std::ranges::partition_point(summands, same_tree) - summands.begin();
    add_tree(*this, summands.first(count));
    const View& total = summands.front().block.view;
    if (Box cells = total.box; intersect(cells, into.box)) combine_cells(into, total, cells, element_size, reducer);
    summands.front().block = {};
    summands = summands.subspan(count);
  }
}

}  // namespace cnc
