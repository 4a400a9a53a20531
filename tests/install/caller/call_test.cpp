// Calls two graphs from one MPI program. It passes on any number of ranks.
#include <gmock/gmock.h>
#include <tbb/parallel_for.h>
#include <tbb/task_arena.h>

#include "sums.hpp"
#include "weigh.hpp"

namespace {

using cnc::Index;

constexpr Index rows = 13;
constexpr Index columns = 22;

int rank_in(MPI_Comm communicator) {
  int rank = 0;
  MPI_Comm_rank(communicator, &rank);
  return rank;
}

int world_size() {
  int size = 0;
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  return size;
}

long cell(Index i, Index j) { return 100 * i + j; }
long sum_to(Index i, Index j) { return (i + 1) * (j + 1) * (100 * i + j) / 2; }

std::vector<long> whole_table(long (*value)(Index, Index)) {
  std::vector<long> table;
  for (Index k = 0; k < rows * columns; ++k) table.push_back(value(k / columns, k % columns));
  return table;
}

// This rank's part. Padding holds -1.
std::vector<long> local_table(cnc::BlockCyclic& layout, Index padding, long (*value)(Index, Index)) {
  const int rank = rank_in(MPI_COMM_WORLD);
  const auto position = layout.position(rank);
  if (!position) return {};
  const std::vector<Index> shape = layout.local_shape({rows, columns}, rank);
  layout.leading = {shape[0] + padding};
  std::vector<long> table(layout.leading[0] * shape[1], -1);
  for (Index j = 0; j < shape[1]; ++j) {
    for (Index i = 0; i < shape[0]; ++i) {
      table[j * layout.leading[0] + i] =
          value(layout.axes[0].global_index(i, (*position)[0]), layout.axes[1].global_index(j, (*position)[1]));
    }
  }
  return table;
}

auto fails_with(const char* words) { return testing::ThrowsMessage<std::runtime_error>(testing::HasSubstr(words)); }

// Overwrites the input with the output.
void expect_right_sums(MPI_Comm communicator) {
  const cnc::Options options{communicator, {"--tile", "4"}};
  if (communicator != MPI_COMM_NULL && rank_in(communicator) != 0) {
    EXPECT_EQ(sums::run({}, {}, {}, options).steps, rows * columns);
    return;
  }
  std::vector<long> table = whole_table(cell);
  EXPECT_EQ(sums::run({table.data(), {rows, columns}}, {table.data(), {rows, columns}}, {}, options).steps,
            rows * columns);
  EXPECT_EQ(table, whole_table(sum_to));
}

TEST(Call, WholeArraysAgainAndAgain) {
  for (int repeat = 0; repeat < 5; ++repeat) expect_right_sums(MPI_COMM_WORLD);
}

TEST(Call, SplitCommunicators) {
  MPI_Comm half = MPI_COMM_NULL;
  MPI_Comm_split(MPI_COMM_WORLD, rank_in(MPI_COMM_WORLD) % 2, 0, &half);
  expect_right_sums(half);
  MPI_Comm_free(&half);
}

TEST(Call, SeveralAtOnceInTheCallersArena) {
  tbb::task_arena(2).execute([] { tbb::parallel_for(0, 8, [](int) { expect_right_sums(MPI_COMM_NULL); }); });
}

TEST(Call, BlockCyclicArraysStayDistributed) {
  const int ranks = world_size();
  const int across = ranks % 2 == 0 ? 2 : 1;
  cnc::BlockCyclic from{{{3, ranks / across, 0}, {5, across, across - 1}}, {}, {}};
  cnc::BlockCyclic to{{{1, 1, 0}, {2, std::max(1, ranks - 1), 0}}, {}, {}};
  for (int member = 0; member < to.axes[1].ranks; ++member) to.members.push_back(ranks - 1 - member);
  const std::vector<long> input = local_table(from, 2, cell);
  std::vector<long> output = local_table(to, 1, cell);
  sums::run({input.data(), {rows, columns}, from}, {output.data(), {rows, columns}, to}, {},
            {MPI_COMM_WORLD, {"--tile", "4", "--place", "cyclic"}});
  EXPECT_EQ(output, local_table(to, 1, sum_to));
}

TEST(Call, EveryRankThrowsAndCanGoOn) {
  std::vector<long> table = whole_table(cell);
  const auto call = [&](Index output_rows, const sums::Parameters& parameters, const char* tile) {
    return [&, output_rows, parameters, tile] {
      sums::run({table.data(), {rows, columns}}, {table.data(), {output_rows, columns}}, parameters,
                {MPI_COMM_WORLD, {"--tile", tile}});
    };
  };
  EXPECT_THAT(call(2, {}, "4"), fails_with("output table: the array has shape (2, 22)"));
  EXPECT_THAT(call(rows, {.N = 5}, "4"), fails_with("N = 5"));
  EXPECT_THAT(call(rows, {}, "0"), fails_with("--tile"));
  if (world_size() > 1) {
    EXPECT_THAT(call(rows, {}, rank_in(MPI_COMM_WORLD) == 1 ? "3" : "4"), fails_with("ranks 0 and 1 give different"));
  }
  table[7 * columns + 9] = -1;
  EXPECT_THAT(call(rows, {}, "4"), fails_with("(add : 7, 9)"));
  expect_right_sums(MPI_COMM_WORLD);
}

TEST(Call, RecordsScalarsAndTypedParameters) {
  struct Parcel {
    double mass;
    int count;
  };
  const std::array<Parcel, 2> parcels{{{1, 1}, {0.5, 3}}};
  double weight = 0;
  weigh::run({parcels.data(), {2}}, &weight);
  EXPECT_EQ(weight, 15);
  weigh::run({parcels.data(), {2}}, &weight, {.gravity = 2});
  EXPECT_EQ(weight, 3);
  EXPECT_THAT([&] { weigh::run({&weight, {1}}, &weight); }, fails_with("float64, not 16-byte record"));
}

}  // namespace

int main(int argc, char** argv) {
  int provided = 0;
  MPI_Init_thread(&argc, &argv, MPI_THREAD_SERIALIZED, &provided);
  testing::InitGoogleTest(&argc, argv);
  const int status = RUN_ALL_TESTS();
  MPI_Finalize();
  return status;
}
