#include "storage/faces.hpp"

#include <gtest/gtest.h>

namespace cnc {
namespace {

Box rectangle(Index top, Index bottom, Index left, Index right) { return {2, {top, left}, {bottom, right}}; }

TEST(Faces, ACornerLeavesInABlockOfItsOwnAfterItsFace) {
  const Box face = rectangle(0, 99, 98, 99);
  const Box corner = rectangle(99, 99, 98, 99);
  std::vector<Box> requests{corner, rectangle(0, 98, 98, 99), face, rectangle(99, 99, 0, 99)};
  separate_faces(requests);
  ASSERT_EQ(requests.size(), 3U);
  EXPECT_TRUE(contains(requests[0], face));
  EXPECT_TRUE(contains(corner, requests[2]));
}

TEST(Faces, OneIsStoredOverAnotherOnlyWhereNothingIsLost) {
  Pool pool;
  const SuperItem loaded = allocate_super_item(pool, rectangle(0, 9, -2, -1), 8);
  const auto over = [&](const Box& cells) { return over_loaded_face(loaded, cells, std::array<Index, 2>{1, 0}); };
  EXPECT_FALSE(over(rectangle(-1, 8, 6, 7))) << "each cell would be stored a wave before the old one is loaded";
  EXPECT_FALSE(over(rectangle(0, 10, 6, 7))) << "too large";
  EXPECT_FALSE(over(rectangle(0, 1, 6, 7))) << "it would hold on to far more than it needs";

  const std::optional<SuperItem> stored = over(rectangle(0, 8, 6, 7));
  EXPECT_EQ(address(stored.value().view, {3, 7}, 8), address(loaded.view, {3, -1}, 8));
  EXPECT_FALSE(over(rectangle(0, 8, 6, 7))) << "it is taken";
}

}  // namespace
}  // namespace cnc
