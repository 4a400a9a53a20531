#include "dataflow/seats.hpp"

#include <gtest/gtest.h>

namespace cnc {
namespace {

cpu_set_t allowed_processors() {
  cpu_set_t allowed{};
  EXPECT_EQ(sched_getaffinity(0, sizeof allowed, &allowed), 0);
  return allowed;
}

TEST(Seats, AThreadLeavesATakenProcessorAndIsNotPinned) {
  const cpu_set_t before = allowed_processors();
  if (CPU_COUNT(&before) < 2) GTEST_SKIP() << "there is only one processor";
  constexpr int trials = 20;
  int moved = 0;
  for (int trial = 0; trial < trials; ++trial) {
    Seats seats;
    seats.take();
    const int first = sched_getcpu();
    seats.take();
    moved += sched_getcpu() != first ? 1 : 0;
  }
  EXPECT_GT(moved, trials / 2);  // The kernel is free to move it back.
  const cpu_set_t after = allowed_processors();
  EXPECT_TRUE(CPU_EQUAL(&before, &after));
}

}  // namespace
}  // namespace cnc
