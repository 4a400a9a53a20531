#include "messages/waiting_sums.hpp"

#include "storage/sum_tree.hpp"

namespace cnc {
namespace {

// Leaves `right` empty.
void absorb(const Adder& adder, Delivery& left, Delivery& right) {
  const bool scratch = left.block.memory.unshared();
  Summand sum{{}, std::move(left.block), scratch};
  adder.add(sum, {{}, std::exchange(right.block, {})});
  left.block = std::move(sum.block);
}

// A box is added only to one that holds it, since a sum that grew with each delivery would be copied each time.
void compact_in_any_order(const Adder& adder, std::vector<Delivery*>& deliveries) {
  std::ranges::sort(deliveries, [](const Delivery* a, const Delivery* b) {
    const Box& left = a->block.view.box;
    const Box& right = b->block.view.box;
    for (int axis = 0; axis < left.rank; ++axis) {
      if (left.lo[axis] != right.lo[axis]) return left.lo[axis] < right.lo[axis];
      if (left.hi[axis] != right.hi[axis]) return left.hi[axis] > right.hi[axis];
    }
    return false;
  });
  std::size_t kept = 0;
  for (Delivery* next : deliveries) {
    if (kept > 0 && contains(deliveries[kept - 1]->block.view.box, next->block.view.box)) {
      absorb(adder, *deliveries[kept - 1], *next);
    } else {
      deliveries[kept++] = next;
    }
  }
  deliveries.resize(kept);
}

// Two subtrees are added once both are whole, which is an addition that the full tree has too.
void compact_subtrees(const Adder& adder, const Tiling& tiling, AxisSet reduced, std::vector<Delivery*>& deliveries) {
  struct Node {
    std::pair<Index, Index> tree;  // With its phase.
    Index leaf = 0;
    Delivery* delivery = nullptr;
  };
  std::vector<Node> nodes;
  nodes.reserve(deliveries.size());
  for (Delivery* delivery : deliveries) {
    const Point index = tiling.index(delivery->producer);
    const SumPlace place = sum_place(tiling, reduced, index);
    nodes.push_back({{tiling.number(phase_start(tiling, index)), place.tree}, place.leaf, delivery});
  }
  std::ranges::sort(nodes, {}, [](const Node& node) { return std::pair(node.tree, node.leaf); });

  const auto are_halves = [](const Node& left, const Node& right) {
    const int height = left.delivery->height;
    return left.tree == right.tree && right.delivery->height == height &&
           (left.leaf ^ right.leaf) == Index{1} << height;
  };
  std::size_t kept = 0;
  for (std::size_t next = 0; next < nodes.size();) {
    Node node = nodes[next];
    // One tile's block may arrive in disjoint parts.
    for (++next; next < nodes.size() && nodes[next].tree == node.tree && nodes[next].leaf == node.leaf; ++next)
      absorb(adder, *node.delivery, *nodes[next].delivery);
    while (kept > 0 && are_halves(nodes[kept - 1], node)) {
      absorb(adder, *nodes[--kept].delivery, *node.delivery);
      node = nodes[kept];
      ++node.delivery->height;
    }
    nodes[kept++] = node;
  }
  deliveries.resize(kept);
  std::ranges::transform(std::span(nodes).first(kept), deliveries.begin(), &Node::delivery);
}

}  // namespace

const BufferSpace& sender_of(const Problem& problem, int channel) {
  const ChannelPlan& ends = *problem.channels[channel].plan;
  return problem.stages[ends.from_stage].buffers[ends.from_buffer];
}

// A GPU knows values only by their blocks, and they may not be on the host.
bool can_compact_sums(const RunContext& run, int stage) {
  const Problem& problem = run.graph.problem();
  return run.offload == nullptr && std::ranges::any_of(problem.stages[stage].incoming, [&](int channel) {
           return problem.plan.items[sender_of(problem, channel).plan->item].reducer >= 0;
         });
}

void compact_sums(const RunContext& run, std::vector<Delivery>& deliveries, Pool& pool) {
  const Problem& problem = run.graph.problem();
  std::map<int, std::vector<Delivery*>> by_channel;
  for (Delivery& delivery : deliveries) by_channel[delivery.channel].push_back(&delivery);

  std::vector<Delivery> compacted;
  compacted.reserve(deliveries.size());
  for (auto& [channel, own] : by_channel) {
    const BufferSpace& sender = sender_of(problem, channel);
    const ItemPlan& item = problem.plan.items[sender.plan->item];
    if (item.reducer >= 0) {
      const Adder adder{pool, run.program.reducers[item.reducer], sender.element_size};
      const Tiling& tiling = run.graph.tiling(problem.channels[channel].plan->from_stage);
      if (item.order_matters) {
        compact_subtrees(adder, tiling, reduced_axes(tiling.space(), *sender.plan), own);
      } else {
        compact_in_any_order(adder, own);
      }
    }
    for (Delivery* delivery : own) compacted.emplace_back(std::move(*delivery)).block.memory.label(item.name);
  }
  deliveries = std::move(compacted);
}

}  // namespace cnc
