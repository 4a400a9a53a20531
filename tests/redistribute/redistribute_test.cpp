// Runs under mpirun. Every rank draws the same problems, and no test leaves early, or the others would wait for it.
#include "cnc/redistribute.hpp"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <functional>
#include <limits>
#include <stdexcept>

#include "redistribute/numbered_arrays.hpp"
#include "redistribute/run.hpp"

#ifdef CNCC_HAVE_SCALAPACK
#include "redistribute/scalapack.hpp"
#endif

namespace cnc::redistribution {
namespace {

class Redistribute : public testing::Test {
 protected:
  Job padded_job(Index dimensions) {
    Job job = random.next(world.size(), dimensions);
    for (BlockCyclic* layout : {&job.from, &job.to}) {
      if (random.between(0, 1) == 0) continue;
      layout->leading = layout->local_shape(job.shape, world.rank());
      layout->leading.pop_back();
      for (Index& extent : layout->leading) extent += 1 + world.rank();
    }
    return job;
  }

  template <class T>
  [[nodiscard]] std::vector<T> share(const Job& job, const BlockCyclic& layout) const {
    const std::vector<Index> cells = numbered_share(job.shape, layout, world.rank());
    return {cells.begin(), cells.end()};
  }

  template <class T>
  RedistributeReport expect_moved(Job job, const RedistributeOptions& options, const MachineCosts& costs = {}) {
    job.element_size = sizeof(T);
    const auto expected = share<T>(job, job.to);
    std::vector<T> target(expected.size(), static_cast<T>(padding_cell));
    const auto report = run(job, share<T>(job, job.from).data(), target.data(), world, options, costs);
    EXPECT_EQ(target, expected) << describe(job);
    return report;
  }

  // Every rank sends to every other.
  [[nodiscard]] Job all_to_all() const {
    const int ranks = world.size();
    return {{Index{3} * ranks * ranks}, sizeof(Index), {{{1, ranks}}}, {{{ranks, ranks}}}};
  }

  void expect_refusal(const Job& job, const char* reason, const RedistributeOptions& options = {}) {
    std::vector<Index> source(1000);
    std::vector<Index> target(1000);
    const auto call = [&] {
      redistribute(job.shape, source.data(), job.from, target.data(), job.to, MPI_COMM_WORLD, options);
    };
    EXPECT_THAT(call, testing::ThrowsMessage<std::runtime_error>(testing::HasSubstr(reason)));
  }

  const Communicator world{MPI_COMM_WORLD};
  RandomProblems random;
};

TEST_F(Redistribute, MovesRandomArraysByEveryMethodInChunksOfAnySize) {
  for (int trial = 0; trial < 90; ++trial) {
    const Job job = padded_job(1 + trial % 3);
    const RedistributeOptions options{static_cast<ExchangeMethod>(random.between(0, 2)),
                                      static_cast<std::size_t>(random.between(100, trial % 2 == 0 ? 400 : 40000))};
    expect_moved<Index>(job, options);
    if (trial % 5 == 0) expect_moved<std::int16_t>(job, options);
    if (trial % 5 == 1) expect_moved<std::int32_t>(job, options);
  }
}

TEST_F(Redistribute, AChunkHoldsAtLeastOneElement) {
  expect_moved<Index>(all_to_all(), {ExchangeMethod::rounds, 1});
  expect_moved<Index>(all_to_all(), {ExchangeMethod::collective, 1});
}

TEST_F(Redistribute, SendsOnlyTheCellsThatChangeOwner) {
  Job job = all_to_all();
  const RedistributeReport report = expect_moved<Index>(job, {ExchangeMethod::rounds});
  EXPECT_EQ(report.messages_sent, world.size() - 1);
  EXPECT_EQ(report.bytes_sent, Index{3} * (world.size() - 1) * sizeof(Index));

  job.to = job.from;
  EXPECT_EQ(expect_moved<Index>(job, {}).messages_sent, 0);
}

TEST_F(Redistribute, ABlockMayBeLongerThanItsAxis) {
  Job job = all_to_all();
  job.to.axes[0].block = std::numeric_limits<Index>::max();
  expect_moved<Index>(job, {});
}

TEST_F(Redistribute, TwoPhasesSendFewerMessagesOnASlowNetwork) {
  if (world.size() != 9) GTEST_SKIP() << "needs nine ranks";
  const MachineCosts slow{.message_latency = 5e-5, .collective_per_rank = 5e-5};
  Job job = all_to_all();
  const RedistributeReport direct = expect_moved<Index>(job, {ExchangeMethod::rounds}, slow);
  const RedistributeReport chosen = expect_moved<Index>(job, {}, slow);
  EXPECT_EQ(direct.phases, 1);
  EXPECT_EQ(direct.messages_sent, 8);
  EXPECT_EQ(chosen.phases, 2);
  EXPECT_LE(chosen.messages_sent, 6);
}

TEST_F(Redistribute, WorksOnASplitCommunicator) {
  MPI_Comm half = MPI_COMM_NULL;
  MPI_Comm_split(MPI_COMM_WORLD, world.rank() % 2, 0, &half);
  const int ranks = (world.size() + 1 - world.rank() % 2) / 2;
  const std::vector<Index> shape{100 + world.rank() % 2};
  const BlockCyclic from{{{3, ranks}}};
  const BlockCyclic to{{{7, ranks}}};
  const auto expected = numbered_share(shape, to, world.rank() / 2);
  std::vector<Index> target(expected.size());
  redistribute(shape, numbered_share(shape, from, world.rank() / 2).data(), from, target.data(), to, half);
  EXPECT_EQ(target, expected);
  MPI_Comm_free(&half);
}

TEST_F(Redistribute, EveryRankThrowsWhenOneHasWrongArguments) {
  const int last = world.size() - 1;
  const BlockCyclic columns{{{2, 1}, {2, world.size()}}};
  const auto changed = [&](const std::function<void(Job&)>& change) {
    Job job{{10, 20}, sizeof(Index), columns, columns};
    change(job);
    return job;
  };
  expect_refusal(changed([](Job& p) { p.shape[0] = -1; }), "[-1, 20] is not the shape");
  expect_refusal(changed([](Job& p) { p.shape[0] = Index{1} << 62; }), "is too large");
  expect_refusal(changed([](Job& p) { p.from.axes.pop_back(); }), "source layout has 1 axes for an array of 2");
  expect_refusal(changed([](Job& p) { p.to.axes[0].block = 0; }), "target layout has a block size of 0");
  expect_refusal(changed([](Job& p) { p.to.axes[0].ranks = 0; }), "an axis of 0 ranks");
  expect_refusal(changed([](Job& p) { p.to.axes[0].ranks = 2; }), "a grid larger than the communicator");
  expect_refusal(changed([](Job& p) { p.to.axes[0].first = 1; }), "first block at coordinate 1");
  expect_refusal(changed([](Job& p) { p.to.members = {0}; }), "1 members for a grid");
  expect_refusal(changed([&](Job& p) { p.to.members.assign(last + 1, 0); }), "the member 0 twice");
  expect_refusal(changed([&](Job& p) { p.to.members.assign(last + 1, -1); }), "not in the communicator");
  expect_refusal(changed([](Job& p) { p.to.leading = {10, 10}; }), "2 leading dimensions for 2 axes");
  expect_refusal(changed([&](Job& p) { p.to.leading = {world.rank() == last ? 9 : 10}; }), "of 9 for 10 cells");
  expect_refusal(changed([&](Job& p) { p.shape[1] += world.rank() / last; }), "give different arguments");
  expect_refusal(changed([](Job&) {}), "a chunk must have", {.chunk_bytes = 0});
  EXPECT_THROW(redistribute<Index>({4, 4}, nullptr, columns, nullptr, columns, MPI_COMM_WORLD), std::runtime_error);
}

TEST_F(Redistribute, AgreesWithPdgemr2d) {
#ifdef CNCC_HAVE_SCALAPACK
  for (int trial = 0; trial < 30; ++trial) {
    const Job job = padded_job(2);
    if (std::ranges::min(job.shape) == 0) continue;
    const auto source = share<double>(job, job.from);
    std::vector<double> ours(share<double>(job, job.to).size());
    std::vector<double> theirs = ours;
    redistribute(job.shape, source.data(), job.from, ours.data(), job.to, MPI_COMM_WORLD);
    ScalapackRedistribution(job, world.rank(), world.size())(source.data(), theirs.data());
    EXPECT_EQ(ours, theirs) << describe(job);
  }
#else
  GTEST_SKIP() << "ScaLAPACK is not installed";
#endif
}

}  // namespace
}  // namespace cnc::redistribution

int main(int count, char** words) {
  const cnc::MpiSession session;
  testing::InitGoogleTest(&count, words);
  return RUN_ALL_TESTS();
}
