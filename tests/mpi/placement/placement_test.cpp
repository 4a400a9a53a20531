// What the cost model chooses and predicts. No rank is started.
#include <gmock/gmock.h>

#include <set>

#include "explain/explain.hpp"
#include "mpi/graphs.hpp"
#include "placement/prediction.hpp"

namespace cnc::test {
namespace {

using testing::HasSubstr;
using Kind = Distribution::Kind;

struct Placed {
  Placed(const Program& program, std::vector<Index> sizes, int ranks, const std::string& options = "",
         const MachineCosts& costs = {})
      : problem(parse_plan(program.plan), std::move(sizes), program.item_types),
        layout(problem, tuning_of(options), {.costs = costs}, ranks) {}

  [[nodiscard]] const Shares& shares(int stage = 0) const { return layout.placement(stage).shares; }

  [[nodiscard]] int grid_ranks(int stage = 0) const {
    int ranks = 1;
    for (const Share& share : shares(stage)) ranks *= share.parts;
    return ranks;
  }

  [[nodiscard]] std::set<Index> tiles_of(std::optional<int> rank) const {
    const Tiling& tiling = layout.graph().tiling(0);
    std::set<Index> numbers;
    Point index;
    for (bool found = tiling.first(index, tiling.indices(), rank); found;
         found = tiling.next(index, tiling.indices(), rank))
      numbers.insert(tiling.number(index));
    return numbers;
  }

  [[nodiscard]] std::set<std::string_view> kinds() const {
    std::set<std::string_view> names;
    for (const ExchangeForecast& exchange : Prediction(layout).run.exchanges)
      names.insert(exchange_name(exchange.kind));
    names.erase("none");
    return names;
  }

  Problem problem;
  Layout layout;
};

MachineCosts network(double slowdown) {
  MachineCosts costs{.calibrated = true};
  for (double* cost : {&costs.message_latency, &costs.transfer_per_byte, &costs.unpack_per_byte, &costs.per_letter})
    *cost *= slowdown;
  costs.pack_per_byte *= std::min(slowdown, 1.0);  // Slower memory would slow the tiles too.
  return costs;
}

TEST(Placement, EachRankEnumeratesExactlyTheTilesThatItOwns) {
  for (const std::string place : {"block", "cyclic", "*,cyclic(3),block", "cyclic,block,cyclic(2)"}) {
    const Placed placed(cross_graph, {29, 17}, 12, "--tile 3 --place " + place);
    const Tiling& tiling = placed.layout.graph().tiling(0);
    std::map<int, std::set<Index>> owned;
    for (const Index number : placed.tiles_of(std::nullopt)) owned[tiling.owner(tiling.index(number))].insert(number);
    for (int rank = 0; rank < 12; ++rank) EXPECT_EQ(placed.tiles_of(rank), owned[rank]) << place;
  }
}

TEST(Placement, AGivenGridGoesToThePlacedAxesInOrder) {
  const Placed placed(eliminate_graph, {60}, 6, "--tile 4 --place *,cyclic,cyclic(2) --grid 2x3");
  EXPECT_EQ(placed.layout.graph().tiling(0).owner({0, 5, 9}), 5 % 2 * 3 + 9 / 2 % 3);
  EXPECT_EQ(Placed(turn_graph, {60}, 24, "--tile 4 --grid 2x3x4").shares()[1].parts, 12);
}

TEST(Placement, ASmallProblemStaysOnOneRankAndALargeOneSpreads) {
  EXPECT_EQ(Placed(cross_graph, {20, 4}, 64).grid_ranks(), 1);
  EXPECT_EQ(Placed(cross_graph, {40000, 100}, 64).grid_ranks(), 64);
  EXPECT_THAT(Placed(cross_graph, {500, 20}, 4096).grid_ranks(), testing::AllOf(testing::Gt(1), testing::Lt(4096)));
}

TEST(Placement, AUsersChoiceGetsEveryRankThatThereAreTilesFor) {
  for (const int ranks : {2, 3, 4, 6}) {
    for (const std::string options : {"--tile 4", "--tile 6 --place block", "--tile 5 --place cyclic"}) {
      const Placed placed(eliminate_graph, {40}, ranks, options, network(1e5));
      for (int rank = 0; rank < ranks; ++rank) EXPECT_FALSE(placed.tiles_of(rank).empty()) << options;
    }
  }
  EXPECT_EQ(Placed(turn_graph, {9}, 7, "--tile 3").grid_ranks(), 6);
}

TEST(Placement, WorkThatMovesAlongAnAxisIsDealtInTurn) {
  const auto cyclic = [](const Share& share) { return share.parts > 1 && share.distribution.kind == Kind::cyclic; };
  EXPECT_TRUE(std::ranges::any_of(Placed(eliminate_graph, {20000}, 16, "--tile 200").shares(), cyclic));
  EXPECT_TRUE(std::ranges::any_of(Placed(cross_graph, {2000, 40000}, 4, "--tile 100").shares(), cyclic));
  EXPECT_FALSE(std::ranges::any_of(Placed(cross_graph, {40000, 100}, 4, "--tile 100").shares(), cyclic));
}

// (across) is fastest cut along i. (up) is fastest cut along j, but can run as a pipeline where the values are.
TEST(Placement, ValuesMoveBetweenStagesOnlyWhenThatIsCheap) {
  const std::string options = "--tile 250x2000 --place across=block,* --place add=block,*";
  const Placed slow(turn_graph, {8000}, 4, options, network(10));
  EXPECT_EQ(slow.shares(1)[0].parts, 4);
  EXPECT_EQ(slow.layout.placement(1).reason, Placement::Reason::keeps_values);
  EXPECT_FALSE(slow.kinds().contains("reorganisation"));

  const Placed fast(turn_graph, {8000}, 4, options, network(1e-3));
  EXPECT_EQ(fast.shares(1)[1].parts, 4);
  EXPECT_TRUE(fast.kinds().contains("reorganisation"));
}

TEST(Placement, ACalibrationMovesTilesButNeverResizesThem) {
  for (const Index n : {50, 400, 3000}) {
    const Placed usual(cross_graph, {n, 50}, 16);
    for (const double slowdown : {1e-3, 1e5}) {
      EXPECT_EQ(Placed(cross_graph, {n, 50}, 16, "", network(slowdown)).layout.sizes(0).sizes,
                usual.layout.sizes(0).sizes);
    }
  }
  EXPECT_LT(Placed(cross_graph, {3000, 50}, 16, "", network(1e5)).grid_ranks(),
            Placed(cross_graph, {3000, 50}, 16).grid_ranks());
}

TEST(Prediction, NamesTheKindOfEachExchange) {
  EXPECT_THAT(Placed(cross_graph, {400, 20}, 8, "--tile 20").kinds(), testing::ElementsAre("neighbour"));
  EXPECT_THAT(Placed(eliminate_graph, {400}, 8, "--tile 10 --place *,cyclic,*").kinds(),
              testing::ElementsAre("broadcast"));
  EXPECT_THAT(Placed(turn_graph, {400}, 8, "--tile 10 --place *,block --place across=block,*").kinds(),
              testing::ElementsAre("reduction", "reorganisation"));
}

TEST(Prediction, ShowsTheImbalanceOfAShrinkingDomain) {
  const auto balance = [](const std::string& place) {
    return Prediction(Placed(eliminate_graph, {6400}, 2, "--tile 50 --place " + place).layout).run.balance;
  };
  EXPECT_NEAR(balance("*,block,*"), 8.0 / 11, 0.02);  // Row i has work i (2N - i), so the later half has 11/16.
  EXPECT_GT(balance("*,cyclic,*"), 0.97);
}

TEST(Prediction, TimeAndMemoryFollowTheShareOnThousandsOfRanks) {
  const Prediction few(Placed(cross_graph, {16000, 100}, 16).layout);
  const Placed placed(cross_graph, {256000, 100}, 4096);
  const Prediction many(placed.layout);
  EXPECT_EQ(many.ranks_used, 4096);
  EXPECT_NEAR(many.run.array_bytes, 2 * 8 * 4000 * 4000, 1e8);
  EXPECT_NEAR(many.survey.stages[0].points / (256000.0 * 256000 * 100), 1, 0.01);
  EXPECT_GT(many.run.seconds, few.run.seconds / 2);
  EXPECT_THAT(explain_text({placed.layout, parse_signature(cross_graph.signature), "it is the only one"}),
              testing::AllOf(HasSubstr("neighbour of [u]"), HasSubstr("4096 ranks have tiles"), HasSubstr("traffic")));
}

}  // namespace
}  // namespace cnc::test
