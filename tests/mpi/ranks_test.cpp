// Runs under mpirun. Every run's output is compared with that of one rank.
#include <fmt/core.h>

#include <nlohmann/json.hpp>
#include <random>

#include "execution/execution.hpp"
#include "io/reports.hpp"
#include "model/errors.hpp"
#include "mpi/communicator.hpp"
#include "mpi/graphs.hpp"
#include "placement/prediction.hpp"
#include "support/test_folder.hpp"

namespace cnc::test {
namespace {

using cncc::test::fails_with;
using Sizes = std::vector<Index>;
using Values = std::vector<std::uint64_t>;

Index total(const Statistics& statistics, Index RankStatistics::* count) {
  Index sum = 0;
  for (const RankStatistics& rank : statistics.ranks) sum += rank.*count;
  return sum;
}

class Ranks : public testing::Test {
 protected:
  // Only rank 0 gets statistics. A rank's input holds just the values that it says it needs.
  Statistics run(const Program& program, const Sizes& sizes, const std::string& options) {
    SCOPED_TRACE(fmt::format("{} with sizes {}", options, testing::PrintToString(sizes)));
    const Signature signature = parse_signature(program.signature);
    Values input(element_count(shape(signature.inputs[0], sizes)));
    std::ranges::generate(input, std::mt19937_64(1));
    Values expected(element_count(shape(signature.outputs[0], sizes)));
    Execution alone(program, sizes, tuning_of(""), 0, 1);
    execute(alone, sizes, input, expected, {}, nullptr);

    Execution spread(program, sizes, tuning_of(options), world.rank(), world.size());
    Values share(input.size());
    for (const auto [first, count] : spread.needed(0)) std::copy_n(&input[first], count, &share[first]);
    Values output(expected.size());
    Statistics statistics = execute(spread, sizes, share, output, stations, &world);

    Index right = 0;
    for (const auto [first, count] : spread.stored(0)) {
      for (Index cell = first; cell < first + count; ++cell) right += output[cell] == expected[cell] ? 1 : 0;
    }
    MPI_Allreduce(MPI_IN_PLACE, &right, 1, MPI_INT64_T, MPI_SUM, world.handle());
    EXPECT_EQ(right, std::ssize(expected));
    return statistics;
  }

  // Every graph, cut so that it has each kind of exchange, with parcels that are whole and ragged, small and large.
  void run_all(const std::string& options) {
    run(cross_graph, {23, 9}, "--tile 3x5x4 --place *,cyclic,cyclic " + options);
    run(cross_graph, {130, 24}, "--tile 20x60x150 --place cyclic,block,* " + options);
    run(turn_graph, {41}, "--tile 4 --place across=cyclic,* --place up=*,block --place add=*,cyclic(2) " + options);
    run(turn_graph, {200}, "--tile 50 --tile up=64x70 --place across=block,* --place up=*,cyclic " + options);
    run(eliminate_graph, {29}, "--tile 3 --place *,cyclic,* " + options);
    run(window_graph, {90, 7, 5}, "--tile 4 --place cyclic " + options);
  }

  [[nodiscard]] bool reports() const { return world.rank() == 0; }

  struct Stations {
    int slow = 0;
    int throws = 0;
    int dies = 0;
  };

  Communicator world{MPI_COMM_WORLD};
  Stations stations;  // For relay.cnc.
  bool trace = false;

 private:
  Statistics execute(Execution& execution, const Sizes& sizes, const Values& input, Values& output, Stations special,
                     const Communicator* among) const {
    const std::array<const void*, 3> values{&special.slow, &special.throws, &special.dies};
    const void* const in = input.data();
    void* const out = output.data();
    return execution.run({sizes.data(), values.data(), &in, &out}, among, {.trace = trace});
  }
};

TEST_F(Ranks, ResultsDoNotDependOnThePlacement) {
  for (const std::string place : {"", "--place block", "--place cyclic", "--place cyclic(2) --threads 3"}) {
    run(cross_graph, {31, 12}, "--tile 5 " + place);
    run(turn_graph, {37}, "--tile 3 " + place);
    run(eliminate_graph, {26}, "--tile 4 " + place);
  }
  run(cross_graph, {31, 12}, fmt::format("--tile 4 --grid 1x{}", world.size()));
  run(cross_graph, {300, 30}, "");
  run(turn_graph, {500}, "");
}

TEST_F(Ranks, DeliveriesMayBeLateAndOutOfOrder) {
  for (int seed = 1; seed <= 2; ++seed) run_all(fmt::format("--jitter {} --threads {}", seed, 1 + seed % 2));
}

TEST_F(Ranks, ASoftLimitOfOneByteDoesNotDeadlock) {
  run_all("--soft-limit 1");
  run_all("--soft-limit 1 --jitter 4 --threads 2");
}

TEST_F(Ranks, LongMessagesGoInChunks) {
  run_all("--chunk-limit 1001");
  run(turn_graph, {9}, "--tile 4 --place across=cyclic,* --place up=*,cyclic --chunk-limit 1");
}

TEST_F(Ranks, ThereMayBeMoreRanksThanTiles) {
  for (const std::string options : {"--tile 100 --place block", "--tile 2 --place cyclic", ""}) {
    run(cross_graph, {1, 1}, options);
    run(cross_graph, {3, 0}, options);
    run(turn_graph, {3}, options);
    run(eliminate_graph, {1}, options);
  }
}

TEST_F(Ranks, AHaloMayBeWiderThanAShare) {
  for (const Index radius : {9, 30, 100}) run(window_graph, {48, radius, 4}, "--tile 2 --place block");
}

TEST_F(Ranks, ValuesMayArriveLongBeforeTheirTileIsReached) {
  stations.slow = 2;
  run(relay_graph, {2, 40 * 4096}, "--tile 1x512 --place block,*");
}

TEST_F(Ranks, TilesMayOutnumberTheTags) {
  const Statistics many = run(cross_graph, {48, 16}, "--tile 1 --place *,block,*");
  if (reports()) {
    EXPECT_GT(total(many, &RankStatistics::super_steps), 32767);  // All that MPI promises.
  }

  int* largest_tag = nullptr;
  int known = 0;
  MPI_Comm_get_attr(MPI_COMM_WORLD, MPI_TAG_UB, static_cast<void*>(&largest_tag), &known);
  constexpr Index steps = 1300;  // Tiles are numbered within the box around the slanted domain.
  EXPECT_GT((steps - 1) * steps * steps, *largest_tag);
  run(cross_graph, {2, steps}, "--tile 1 --place *,cyclic(50),*");
}

TEST_F(Ranks, FastRanksDoNotFloodASlowOne) {
  constexpr Index limit = 128 << 10;
  constexpr Index cells = 200 * 4096;
  stations.slow = world.size();
  const Statistics statistics =
      run(relay_graph, {world.size(), cells}, fmt::format("--tile 1x4096 --place block,* --soft-limit {}", limit));
  for (const RankStatistics& rank : statistics.ranks) EXPECT_LT(rank.peak_bytes, cells * 8 / 4);
}

TEST_F(Ranks, ABroadcastGoesAlongATreeAndSendsEachValueOnce) {
  constexpr Index n = 40;
  trace = true;
  const Statistics statistics = run(eliminate_graph, {n}, "--tile 2 --place *,cyclic,*");
  if (!reports()) return;

  const auto owner = [&](Index row) { return row / 2 % world.size(); };
  Index needed = 0;
  for (Index k = 1; k < n; ++k) {
    std::set<Index> readers;
    for (Index row = k + 1; row < n; ++row) readers.insert(owner(row));
    readers.erase(owner(k));
    needed += std::ssize(readers) * (n - 1 - k);
  }
  EXPECT_EQ(total(statistics, &RankStatistics::values_sent), needed);

  std::map<std::pair<std::vector<Index>, int>, int> sends;
  for (const MessageEvent& message : statistics.messages) ++sends[{message.from_tile, message.sender}];
  int widest = 0;
  for (const auto& [letter, count] : sends) widest = std::max(widest, count);
  EXPECT_EQ(widest, std::min(world.size() - 1, tree_width));
}

TEST_F(Ranks, AReorganisationIsBatched) {
  trace = true;
  const Statistics statistics = run(turn_graph, {120}, "--tile 4 --place block,* --place up=*,block");
  if (!reports()) return;
  // A batch leaves after a time, so a busy machine makes smaller ones.
  EXPECT_LT(total(statistics, &RankStatistics::messages_sent), std::ssize(statistics.messages) * 3 / 4);
}

TEST_F(Ranks, TheTraceHasAnArrowFromRankToRankForEachLetter) {
  trace = true;
  const Statistics statistics = run(relay_graph, {2, 30}, "--tile 1x10 --place block,*");
  if (!reports()) return;
  const auto events = nlohmann::json::parse(trace_json(statistics))["traceEvents"];
  std::map<int, std::string> arrows;
  for (const auto& event : events) {
    if (event.contains("id"))
      arrows[event["id"]] += fmt::format("{}{}", event["ph"].get<std::string>(), event["pid"].get<int>());
  }
  EXPECT_EQ(arrows.size(), 3);
  for (const auto& [number, ends] : arrows) EXPECT_EQ(ends, "s0f1");
}

TEST_F(Ranks, TrafficIsAsPredicted) {
  const auto check = [&](const Program& program, const Sizes& sizes, const std::string& options) {
    const Statistics statistics = run(program, sizes, options);
    if (!reports()) return;
    const Problem problem(parse_plan(program.plan), sizes, program.item_types);
    const Prediction prediction(Layout(problem, tuning_of(options), {}, world.size()));
    const auto sent = static_cast<double>(8 * total(statistics, &RankStatistics::values_sent));
    EXPECT_NEAR(prediction.bytes_sent / sent, 1, 0.35) << options;
  };
  check(cross_graph, {144, 16}, "--tile 8x12x24 --place *,block,*");
  check(cross_graph, {144, 16}, "--tile 8x12x24 --place *,cyclic,cyclic(2)");
  check(turn_graph, {120}, "--tile 10 --place block,* --place up=*,cyclic");
  check(eliminate_graph, {72}, "--tile 6 --place *,cyclic,cyclic");
}

TEST_F(Ranks, AStepThatThrowsEndsTheRunOnEveryRank) {
  for (stations.throws = 1; stations.throws <= world.size(); ++stations.throws) {
    for (const std::string options :
         {"--tile 1x4096", "--tile 1x64 --jitter 1 --soft-limit 1", "--tile 1x4096 --chunk-limit 999"}) {
      EXPECT_THAT([&] { run(relay_graph, {world.size(), 50000}, "--place block,* " + options); },
                  fails_with<RunError>("out of order"));
    }
  }
  stations.throws = 0;
  run(relay_graph, {world.size(), 50000}, "--tile 1x4096 --place block,*");
}

}  // namespace
}  // namespace cnc::test

int main(int count, char** words) {
  const cnc::MpiSession session;
  testing::InitGoogleTest(&count, words);
  return RUN_ALL_TESTS();
}
