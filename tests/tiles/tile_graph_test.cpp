// A tile and its neighbour must agree on their edge, or a run hangs.
#include <gmock/gmock.h>

#include <random>
#include <set>

#include "tiles/tiled_source.hpp"
#include "tiling/local_graph.hpp"

namespace cncc::test {
namespace {

using cnc::Index;

std::vector<cnc::Tile> tiles_of(const cnc::TileGraph& graph) {
  std::vector<cnc::Tile> tiles;
  for (int stage = 0; stage < graph.stages(); ++stage) {
    const cnc::Tiling& tiling = graph.tiling(stage);
    cnc::Point index;
    for (bool found = tiling.first(index, tiling.indices()); found; found = tiling.next(index, tiling.indices())) {
      if (const std::optional<cnc::Tile> tile = graph.tile(stage, index)) tiles.push_back(*tile);
    }
  }
  return tiles;
}

void append(std::vector<Index>& numbers, const cnc::Box& box) {
  numbers.insert(numbers.end(), box.lo.begin(), box.lo.begin() + box.rank);
  numbers.insert(numbers.end(), box.hi.begin(), box.hi.begin() + box.rank);
}

std::vector<Index> described(const cnc::Tile& from, const cnc::Tile& to, const cnc::Edge& edge) {
  std::vector<Index> numbers{from.stage, from.number, to.stage, to.number, edge.channel};
  for (const cnc::Box* box : {&from.box, &to.box, &edge.cells}) append(numbers, *box);
  return numbers;
}

class TileGraphs : public testing::TestWithParam<std::string> {
 protected:
  // At seeded sizes and tile sizes.
  static void for_each_graph(const std::function<void(const cnc::TileGraph&)>& check) {
    const TiledSource source(GetParam());
    const std::vector types(source.plan().items.size(), cnc::element_type<int>());
    std::mt19937 random(GetParam().size());
    for (Index round = 0; round < 8; ++round) {
      const bool is_deep = source.stage().axes.size() > 2;
      const cnc::Problem problem(source.plan(), {(is_deep ? 2 : 7) * round, is_deep ? 4 : 20}, types);
      std::vector<cnc::Tiling> tilings;
      for (const cnc::StageSpace& stage : problem.stages) {
        std::vector<Index> sizes(stage.tiled);
        std::ranges::generate(sizes, [&] { return 1 + random() % 4; });
        tilings.emplace_back(stage, sizes);
      }
      SCOPED_TRACE(round);
      check(cnc::TileGraph(problem, tilings));
    }
  }
};

TEST_P(TileGraphs, SuccessorsAndPredecessorsAreTheSameEdgesAndAllRunForwards) {
  std::size_t count = 0;
  for_each_graph([&](const cnc::TileGraph& graph) {
    std::multiset<std::vector<Index>> outgoing;
    std::multiset<std::vector<Index>> incoming;
    std::vector<cnc::Edge> edges;
    for (const cnc::Tile& tile : tiles_of(graph)) {
      graph.successors(tile, edges);
      for (const cnc::Edge& edge : edges) {
        EXPECT_TRUE(graph.before(tile, edge.tile));
        outgoing.insert(described(tile, edge.tile, edge));
      }
      graph.predecessors(tile, edges);
      for (const cnc::Edge& edge : edges) incoming.insert(described(edge.tile, tile, edge));
    }
    EXPECT_EQ(outgoing, incoming);
    count += outgoing.size();
  });
  EXPECT_GT(count, 100);
}

TEST_P(TileGraphs, RememberedEdgesAreTheComputedOnes) {
  for_each_graph([&](const cnc::TileGraph& graph) {
    cnc::LocalGraph local(graph);
    std::vector<cnc::Edge> computed;
    std::vector<cnc::Edge> remembered;
    for (const cnc::Tile& tile : tiles_of(graph)) {
      graph.successors(tile, computed);
      local.successors(tile, remembered);
      ASSERT_EQ(remembered.size(), computed.size());
      for (std::size_t edge = 0; edge < computed.size(); ++edge) {
        EXPECT_EQ(described(tile, remembered[edge].tile, remembered[edge]),
                  described(tile, computed[edge].tile, computed[edge]));
      }
      EXPECT_EQ(local.count_predecessors(tile), graph.count_predecessors(tile));
      EXPECT_EQ(local.is_source(tile), graph.is_source(tile));

      cnc::Point index = tile.index;
      for (Index run = local.waiting_run(tile); run > 0; --run) {
        ++index[graph.tiling(tile.stage).indices().rank - 1];
        const std::optional<cnc::Tile> next = graph.tile(tile.stage, index);
        ASSERT_TRUE(next && !graph.is_source(*next));
      }
    }
  });
}

const std::string bordered =
    "(rim : t, i) where 0 <= t < T, 0 <= i < N, i == 0 or i == N-1 -> [w @ u : t, i] { w = 1; }"
    "(s : t, i) where 0 <= t < T, 0 < i < N-1 <- [r @ u : t-1, i-1..i+1] else 0 -> [w @ u : t, i] { w = r(i); }";

const std::string summed =
    jacobi + "(add : t, i) where 0 <= t < T, 0 <= 2*i < N <- [u : t, 2*i] -> [total : t] { total = u; }";

// Under the skew, the readers of a weight lie on a diagonal.
const std::string weighted =
    "(weigh : i) where 0 <= i < N -> [w @ x : 0, i] { w = i; }"
    "(s : t, i) where 0 <= t < T, 0 <= i < N <- [r @ u : t-1, i-1..i+1] else 0, [x : 0, i] -> [w @ u : t, i] { w = x; "
    "}";

INSTANTIATE_TEST_SUITE_P(Shapes, TileGraphs,
                         testing::Values(jacobi, wavefront, triangle, floyd, every_third, substitution, bordered,
                                         summed, weighted),
                         [](const auto& shape) { return std::to_string(shape.index); });

TEST(LocalGraph, TheInsideOfAStageIsOnePattern) {
  const TiledSource source(wavefront);
  const std::vector types(source.plan().items.size(), cnc::element_type<int>());
  const cnc::Problem problem(source.plan(), {100, 100}, types);
  const cnc::TileGraph graph(problem, {cnc::Tiling(problem.stages[0], {2, 2})});
  cnc::LocalGraph local(graph);
  std::set<int> patterns;
  for (const cnc::Tile& tile : tiles_of(graph)) patterns.insert(local.pattern(tile));
  EXPECT_THAT(patterns, testing::ElementsAre(0, 1, 2, 3, 4, 5, 6, 7, 8));  // Four corners, four sides and the inside.
  EXPECT_EQ(local.waiting_run(graph.tile(0, {5, 1}).value()), 47);
}

}  // namespace
}  // namespace cncc::test
