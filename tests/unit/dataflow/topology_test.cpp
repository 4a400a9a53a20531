#include "dataflow/topology.hpp"

#include <gtest/gtest.h>

#include <array>

namespace cnc {
namespace {

TEST(Topology, NodesGetConsecutiveWorkersByTheirCores) {
  const std::array<Topology::Offer, 3> offers{{{0, 8}, {2, 0}, {3, 24}}};
  const Topology topology(16, offers);
  ASSERT_EQ(topology.nodes().size(), 2);
  for (int worker = 0; worker < 16; ++worker) EXPECT_EQ(topology.node_of(worker).id, worker < 4 ? 0 : 3);
  EXPECT_EQ(topology.node_of(4).workers, 12);
}

TEST(Topology, WorkersOfOneNodeAreNotBound) {
  const std::array<Topology::Offer, 1> offers{{{5, 8}}};
  const Topology topology(16, offers);
  EXPECT_EQ(topology.node_of(15).id, -1);
  EXPECT_EQ(topology.node_of(15).workers, 16);
}

}  // namespace
}  // namespace cnc
