#include "io/mapping.hpp"

#include <gmock/gmock.h>

namespace cnc {
namespace {

using Ranges = std::vector<ByteRange>;

TEST(Mapping, CountsPagesOfAnySize) {
  const Ranges ranges{{10, 20}, {4000, 5000}, {9000, 9000}, {20000, 20001}, {200000, 200008}};
  EXPECT_EQ(pages_under(ranges, 4096), (Ranges{{0, 8192}, {16384, 20480}, {196608, 200704}}));
  EXPECT_EQ(pages_under(ranges, 65536), (Ranges{{0, 65536}, {196608, 262144}}));
}

TEST(Mapping, KeepsTheLongestGaps) {
  const Ranges ranges{{0, 1}, {3, 4}, {14, 15}, {16, 17}, {22, 23}};
  EXPECT_EQ(at_most(5, ranges), ranges);
  EXPECT_EQ(at_most(3, ranges), (Ranges{{0, 4}, {14, 17}, {22, 23}}));
  EXPECT_EQ(at_most(1, ranges), (Ranges{{0, 23}}));
}

}  // namespace
}  // namespace cnc
