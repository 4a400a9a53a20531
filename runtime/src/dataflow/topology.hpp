// Which workers of a rank run on which memory (NUMA) node. oneTBB knows the nodes from hwloc.
#pragma once

#include <span>
#include <vector>

namespace cnc {

class Topology {
 public:
  // A node's workers have consecutive numbers, so that even shares of an array lie on the nodes in order.
  struct Node {
    int id = -1;  // oneTBB's. With -1, its workers may run anywhere.
    int first = 0;
    int workers = 0;
  };

  struct Offer {
    int id = -1;
    int cores = 0;
  };

  // For the nodes that this process may run on.
  explicit Topology(int workers);

  // Each node gets workers in proportion to its cores.
  Topology(int workers, std::span<const Offer> offers);

  [[nodiscard]] const std::vector<Node>& nodes() const { return nodes_; }
  [[nodiscard]] const Node& node_of(int worker) const;

 private:
  std::vector<Node> nodes_;  // None is without workers.
};

}  // namespace cnc
