// Calls a graph with a `stop` from C++, on all ranks. From ones, its first cell doubles in each of the first rounds.
#include <gmock/gmock.h>

#include <vector>

#include "cnc/call.hpp"

namespace cnc_graph_drain {
extern const cnc::Program program;
}

namespace cnc::test {
namespace {

using Cells = std::vector<std::uint64_t>;
using testing::ElementsAre;

struct Drained {
  Report report;
  Cells history;
  bool is_on_rank_zero = false;
};

Drained drain(Index level, Index room) {
  constexpr Index n = 40;
  const Cells start(n, 1);
  Cells end(n);
  Drained result{.history = Cells(2 * room, 77)};
  const CallArguments arguments{.sizes = {std::nullopt, std::nullopt, level},
                                .inputs = {Array<const std::uint64_t, 1>(start.data(), {n}).description()},
                                .outputs = {Array<std::uint64_t, 1>(end.data(), {n}).description(),
                                            Array<std::uint64_t, 2>(result.history.data(), {2, room}).description()}};
  result.report =
      call(cnc_graph_drain::program, arguments, {MPI_COMM_WORLD, {"--threads=1", "--tile=3", "--place=cyclic"}});
  int rank = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  result.is_on_rank_zero = rank == 0;
  return result;
}

TEST(StopCall, FillsACornerOfAnOutputThatGrows) {
  const Drained drained = drain(8, 6);
  EXPECT_TRUE(drained.report.stopped);
  EXPECT_EQ(drained.report.sizes.at("T"), 3);
  EXPECT_THAT(drained.report.filled.at("history"), ElementsAre(2, 4));
  EXPECT_THAT(drained.report.warnings, ElementsAre());
  if (!drained.is_on_rank_zero) return;
  EXPECT_THAT(drained.history, ElementsAre(1, 2, 4, 8, 77, 77, 1, 1, 1, 1, 77, 77));
}

TEST(StopCall, TheRoomInAnOutputCapsTheLimit) {
  const Drained drained = drain(1000, 3);
  EXPECT_FALSE(drained.report.stopped);
  EXPECT_EQ(drained.report.sizes.at("T"), 2);
  EXPECT_THAT(drained.report.warnings, ElementsAre(testing::HasSubstr("its limit T = 2")));
  if (!drained.is_on_rank_zero) return;
  EXPECT_THAT(drained.history, ElementsAre(1, 2, 4, 1, 1, 1));
}

}  // namespace
}  // namespace cnc::test
