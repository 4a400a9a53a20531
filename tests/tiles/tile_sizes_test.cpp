// The tile sizes that a run takes when the user gives none.
#include "cost/tile_sizes.hpp"

#include <gtest/gtest.h>

#include "cost/plain_sizes.hpp"
#include "tiles/tiled_source.hpp"

namespace cncc::test {
namespace {

const std::string seven_point_stencil =
    "[int c : t, i, j, k];"
    "(s : t, i, j, k) where 0 <= t < T, 0 <= i < N, 0 <= j < N, 0 <= k < N"
    " <- [p @ c : t-1, i-1..i+1, j, k] else 0, [q @ c : t-1, i, j-1..j+1, k] else 0,"
    " [r @ c : t-1, i, j, k-1..k+1] else 0 -> [w @ c : t, i, j, k] { w = p(i) + q(j) + r(k); }";

cnc::TileEstimate chosen_tile(const std::string& steps, cnc::Index n, cnc::Index t, int threads) {
  cnc::Machine machine;
  machine.threads = threads;
  const TiledSource source(steps);
  const std::vector types(source.plan().items.size(), cnc::element_type<double>());
  const cnc::Problem problem(source.plan(), {n, t}, types);
  return cnc::TileCost(problem.stages.back(), machine).estimate(choose_tile_sizes(problem, {}, machine).back().sizes);
}

TEST(TileSizes, ScratchStaysInCacheEvenOnOneThread) {
  for (const int threads : {1, 2, 16}) {
    for (const cnc::Index n : {256, 400}) {
      EXPECT_LT(chosen_tile(seven_point_stencil, n, 50, threads).scratch, 16 * cnc::Machine().second_cache)
          << threads << " threads, N = " << n;
    }
  }
}

TEST(TileSizes, OneThreadStillCutsALargeProduct) {
  EXPECT_LT(chosen_tile(substitution, 4000, 4000, 1).scratch, 32 * cnc::Machine().second_cache);
}

TEST(TileSizes, ARecurrenceDownTheColumnsKeepsItsRowsWhole) {
  const TiledSource source(
      "(s : i, j) where 0 <= i < N, 0 <= j < N <- [p @ x : i-1, j] else 0 -> [w @ x : i, j] { w = p; }",
      TiledSource::Plan::plain);
  const std::vector types(source.plan().items.size(), cnc::element_type<double>());
  const cnc::Problem problem(source.plan(), {3000, 1}, types);
  EXPECT_EQ(plain_tile_sizes(problem, {}, {}, /*in_phases=*/true).at(0).sizes.back(), 3000);
}

TEST(TileSizes, AWavefrontHasTilesForEveryThread) {
  for (const int threads : {2, 16, 64}) {
    const cnc::TileEstimate tile = chosen_tile(wavefront, 100'000, 100'000, threads);
    EXPECT_GE(std::min(tile.counts[0], tile.counts[1]), threads);
  }
}

}  // namespace
}  // namespace cncc::test
