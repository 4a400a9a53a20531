#include "phases/private_sums.hpp"

namespace cnc {

void PrivateSums::add_leaf(int worker, Summand leaf, const Adder& adder) {
  std::map<Subtree, Summand>& subtrees = lanes_[worker].subtrees;
  Subtree own{leaf.place.tree, 0, leaf.place.leaf};
  while (auto sibling = subtrees.extract({own.tree, own.height, own.number ^ 1})) {
    Summand& other = sibling.mapped();
    if (own.number % 2 == 1) std::swap(leaf, other);
    if (!leaf.block.memory) {
      leaf = std::move(other);
    } else if (other.block.memory) {
      adder.add(leaf, other);
    }
    own = {own.tree, own.height + 1, own.number / 2};
  }
  subtrees.emplace(own, std::move(leaf));
}

void PrivateSums::flush(const View& array, const Adder& adder) {
  for (Lane& lane : lanes_) {
    if (lane.block.memory) gathered_.push_back({{}, std::exchange(lane.block, {}), true});
    for (auto& [subtree, sum] : lane.subtrees) {
      if (sum.block.memory) gathered_.push_back(std::move(sum));
    }
    lane.subtrees.clear();
  }
  adder.add_trees(gathered_, array);
  gathered_.clear();
}

}  // namespace cnc
