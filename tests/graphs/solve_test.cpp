// The solvers, on problems that are made from their solutions; an acoustic wave; and shallow water.
#include <gtest/gtest.h>

#include <cmath>

#include "graphs/built_graph.hpp"

namespace cnc::graphs {
namespace {

// The sum along every axis of weights[d] times the cells at distance d, with zero outside.
Reals star(const Reals& u, const std::vector<double>& weights) {
  Reals result(u.shape);
  for (Index cell = 0; cell < std::ssize(u.cells); ++cell) {
    Index stride = std::ssize(u.cells);
    for (const Index extent : u.shape) {
      stride /= extent;
      for (Index offset = 1 - std::ssize(weights); offset < std::ssize(weights); ++offset) {
        const Index index = cell / stride % extent + offset;
        if (0 <= index && index < extent)
          result.cells[cell] += weights[std::abs(offset)] * u.cells[cell + offset * stride];
      }
    }
  }
  return result;
}

// A limit of 16 cycles shows that they converge as multigrid should.
void expect_poisson(BuiltGraph& graph, const std::vector<Index>& shape) {
  const Reals solution = noise(shape, 1);
  graph.expect({{"T=16", "tolerance=1e-9", "--out=residuals=none"},
                {{"source", star(solution, {2, -1})}},
                {{"solution", solution}},
                1e-6});
}

TEST(Solve, ConjugateGradients) {
  BuiltGraph graph("stdlib/solve/cg.cnc");
  for (const Index n : {23, 1}) {
    const Reals lower = lower_triangle(n, 1);
    const Reals a = product(lower, transposed(lower));
    const Reals x = noise({n}, 2);
    graph.expect({{"--out=residuals=none"}, {{"A", a}, {"b", product(a, x)}}, {{"x", x}}, 1e-8});
  }
  graph.expect({{}, {{"A", noise({2, 2}, 1)}, {"b", Reals({2})}}, {{"x", Reals({2})}, {"residuals", Reals({1})}}});
  EXPECT_NE(graph.failure({{}, {{"A", Reals({2, 2}, -1)}, {"b", Reals({2}, 1)}}}).find("not positive definite"),
            std::string::npos);
}

TEST(Solve, Multigrid2d) {
  BuiltGraph graph("stdlib/solve/multigrid2d.cnc");
  for (const std::vector<Index>& shape : {std::vector<Index>{33, 38}, {64, 71}, {1, 4}}) expect_poisson(graph, shape);
}

TEST(Solve, Multigrid3d) {
  BuiltGraph graph("stdlib/solve/multigrid3d.cnc");
  for (const std::vector<Index>& shape : {std::vector<Index>{9, 8, 11}, {16, 17, 18}}) expect_poisson(graph, shape);
}

TEST(Stencil, Acoustic3d) {
  BuiltGraph graph("stdlib/stencil/acoustic3d.cnc");
  const std::vector<Index> shape{9, 5, 21};
  const Reals previous = noise(shape, 1);
  const Reals initial = noise(shape, 2);
  const Reals courant = noise(shape, 3, 0.4);
  Reals old = previous;
  Reals u = initial;
  for (int t = 0; t < 4; ++t) {
    const Reals curvature = star(u, {-205.0 / 72, 8.0 / 5, -1.0 / 5, 8.0 / 315, -1.0 / 560});
    for (std::size_t cell = 0; cell < u.cells.size(); ++cell)
      old.cells[cell] = 2 * u.cells[cell] - old.cells[cell] + std::pow(courant.cells[cell], 2) * curvature.cells[cell];
    std::swap(old, u);
  }
  graph.expect(
      {{"T=4"}, {{"previous", previous}, {"initial", initial}, {"courant", courant}}, {{"result", u}}, rounding});
}

TEST(Examples, ShallowWaterKeepsItsVolumeAndEndsOnTime) {
  constexpr Index n = 24;
  double volume = 0;
  for (int y = 0; y < n; ++y) {
    for (int x = 0; x < n; ++x)
      volume += (std::hypot((x + 0.5) / n - 0.35, (y + 0.5) / n - 0.4) < 0.12 ? 1.0 : 0.5) / (n * n);
  }
  BuiltGraph graph("examples/shallow_water.cnc");
  graph.expect({{argument("N", n), "until=0.3", "--out=depth=none"},
                {},
                {{"volume", scalar(volume)}, {"time", scalar(0.3)}},
                rounding});
}

}  // namespace
}  // namespace cnc::graphs
