// Stencils on grids of any dimension, against one loop over the cells.
#include <gtest/gtest.h>

#include <cmath>
#include <utility>

#include "graphs/built_graph.hpp"

namespace cnc::graphs {
namespace {

// The sum of a cell's neighbours along every axis.
double neighbours(const Reals& u, Index cell, double outside = 0) {
  double sum = 0;
  Index stride = std::ssize(u.cells);
  for (const Index extent : u.shape) {
    stride /= extent;
    const Index index = cell / stride % extent;
    sum += index > 0 ? u.cells[cell - stride] : outside;
    sum += index + 1 < extent ? u.cells[cell + stride] : outside;
  }
  return sum;
}

double laplacian(const Reals& u, Index cell) {
  return neighbours(u, cell) - 2 * static_cast<double>(u.shape.size()) * u.cells[cell];
}

template <class Update>
Reals after_jacobi_steps(Reals u, Index steps, Update update) {
  for (Index t = 0; t < steps; ++t) {
    const Reals old = u;
    for (Index cell = 0; cell < std::ssize(u.cells); ++cell) u.cells[cell] = update(old, cell);
  }
  return u;
}

void expect_diffusion(BuiltGraph& graph, const std::vector<Index>& shape, Index steps) {
  const Reals initial = noise(shape, 1);
  const Reals result = after_jacobi_steps(
      initial, steps, [](const Reals& u, Index cell) { return u.cells[cell] + 0.1 * laplacian(u, cell); });
  graph.expect({{argument("T", steps), "alpha=0.1"}, {{"initial", initial}}, {{"result", result}}, rounding});
}

void expect_wave(BuiltGraph& graph, const std::vector<Index>& shape, Index steps) {
  const Reals previous = noise(shape, 1);
  const Reals initial = noise(shape, 2);
  Reals old = previous;
  const Reals result = after_jacobi_steps(initial, steps, [&](const Reals& u, Index cell) {
    return 2 * u.cells[cell] - std::exchange(old.cells[cell], u.cells[cell]) + 0.16 * laplacian(u, cell);
  });
  graph.expect({{argument("T", steps), "courant=0.4"},
                {{"previous", previous}, {"initial", initial}},
                {{"result", result}},
                rounding});
}

TEST(Stencil, Heat2d) {
  BuiltGraph graph("stdlib/stencil/heat2d.cnc");
  expect_diffusion(graph, {13, 35}, 9);
  expect_diffusion(graph, {1, 2}, 0);
  expect_diffusion(graph, {3, 0}, 2);
}

TEST(Stencil, Heat3d) {
  BuiltGraph graph("stdlib/stencil/heat3d.cnc");
  expect_diffusion(graph, {6, 9, 19}, 5);
  expect_diffusion(graph, {1, 2, 1}, 1);
  expect_diffusion(graph, {2, 0, 2}, 2);
}

TEST(Stencil, Wave2d) {
  BuiltGraph graph("stdlib/stencil/wave2d.cnc");
  expect_wave(graph, {13, 35}, 9);
  expect_wave(graph, {2, 1}, 1);
  expect_wave(graph, {0, 3}, 2);
}

TEST(Stencil, Wave3d) {
  BuiltGraph graph("stdlib/stencil/wave3d.cnc");
  expect_wave(graph, {6, 9, 19}, 5);
  expect_wave(graph, {2, 2, 2}, 0);
  expect_wave(graph, {2, 2, 0}, 2);
}

TEST(Stencil, GaussSeidel) {
  BuiltGraph graph("stdlib/stencil/gauss_seidel.cnc");
  for (const Index rows : {19, 1, 0}) {
    const Reals initial = noise({rows, 25}, 1);
    const Reals source = noise({rows, 25}, 2);
    Reals u = initial;
    for (Index t = 0; t < 7; ++t) {
      for (Index cell = 0; cell < rows * 25; ++cell)
        u.cells[cell] += 1.5 / 4 * (laplacian(u, cell) + source.cells[cell]);
    }
    graph.expect({{"T=7", "omega=1.5"}, {{"initial", initial}, {"source", source}}, {{"result", u}}, rounding});
  }
}

TEST(Textbook, Jacobi1d) {
  BuiltGraph graph("tests/graphs/cnc/jacobi1d.cnc");
  for (const Index n : {50, 3, 2}) {
    const Reals first_a = noise({n}, 1);
    const Reals first_b = noise({n}, 2);
    Reals a = first_a;
    Reals b = first_b;
    for (Index t = 0; t < 11; ++t) {
      for (Index i = 1; i < n - 1; ++i) b(i) = (a(i - 1) + a(i) + a(i + 1)) / 3;
      for (Index i = 1; i < n - 1; ++i) a(i) = (b(i - 1) + b(i) + b(i + 1)) / 3;
    }
    Reals inner({n - 2});
    std::copy_n(&a(1), n - 2, inner.cells.begin());
    graph.expect({{"T=11"}, {{"A", first_a}, {"B", first_b}}, {{"result", inner}}});
  }
}

TEST(Textbook, RedBlack) {
  BuiltGraph graph("tests/graphs/cnc/red_black.cnc");
  for (const Index n : {18, 1}) {
    const Reals initial = noise({n, n}, 1);
    Reals u = initial;
    for (Index half = 0; half < 12; ++half) {
      for (Index cell = 0; cell < n * n; ++cell) {
        if ((cell / n + cell % n) % 2 == half % 2) u.cells[cell] = 0.25 * neighbours(u, cell, 1);
      }
    }
    graph.expect({{"T=6"}, {{"initial", initial}}, {{"result", u}}});
  }
}

// Implicit down the columns and explicit along the rows. It iterates where the graph eliminates.
Reals implicit_half_step(const Reals& u, double r) {
  Reals v = u;
  for (int sweep = 0; sweep < 60; ++sweep) {
    for (Index i = 0; i < u.shape[0]; ++i) {
      for (Index j = 0; j < u.shape[1]; ++j) {
        const double known = u(i, j) + r * (u.or_zero(i, j - 1) - 2 * u(i, j) + u.or_zero(i, j + 1));
        v(i, j) = (known + r * (v.or_zero(i - 1, j) + v.or_zero(i + 1, j))) / (1 + 2 * r);
      }
    }
  }
  return v;
}

TEST(Textbook, Adi) {
  BuiltGraph graph("tests/graphs/cnc/adi.cnc");
  for (const Index n : {18, 1}) {
    const Reals initial = noise({n, n}, 1);
    Reals u = initial;
    for (int half = 0; half < 6; ++half) u = transposed(implicit_half_step(u, 0.75));
    graph.expect({{"T=3"}, {{"initial", initial}}, {{"result", u}}, rounding});
  }
}

TEST(Textbook, OutwardFromTheMiddle) {
  BuiltGraph graph("tests/graphs/cnc/outward.cnc");
  for (const Index n : {21, 0}) {
    const auto initial = noise<std::uint32_t>({2 * n + 1}, 1, 1000);
    auto v = initial;
    for (Index t = 0; t < 6; ++t) {
      v(n) += 3 * 7;
      for (Index i = 1; i <= n; ++i) {
        v(n + i) += 3 * v(n + i - 1);
        v(n - i) += 3 * v(n - i + 1);
      }
    }
    graph.expect({{"T=6"}, {{"initial", initial}}, {{"result", v}}});
  }
}

TEST(Examples, SeismicWaveMatchesPlainLoops) {
  constexpr Index depth = 45;
  constexpr Index width = 30;
  constexpr Index steps = 24;
  Array<float> speed = noise<float>({depth, width}, 1, 2000);
  for (float& cell : speed.cells) cell += 1500;
  Reals old({depth, width});
  Array<float> snapshot({depth, width});
  Array<float> traces({steps, width});
  // Two shots, at the depth 2.5 and at 11.25 and 12.
  const auto share_of_shots = [](Index cell) {
    const double across = cell % width == 11 ? 0.75 : cell % width == 12 ? 1.25 : 0;
    return cell / width == 2 || cell / width == 3 ? across / 2 : 0;
  };
  Reals p = old;
  for (Index t = 1; t <= steps; ++t) {
    const double square = std::pow(M_PI * (static_cast<double>(t) * 0.0008 * 150 - 1), 2);
    p = after_jacobi_steps(p, 1, [&](const Reals& now, Index cell) {
      const Index to_edge = std::min({cell % width, width - 1 - cell % width, depth - 1 - cell / width});
      const double damping = 1 - 0.15 * std::pow(std::max(0.0, 1 - static_cast<double>(to_edge) / 40), 2);
      const double pulse = share_of_shots(cell) * (1 - 2 * square) * std::exp(-square);
      const double push = std::pow(speed.cells[cell] * 0.0008 / 5, 2) * laplacian(now, cell) + pulse;
      return damping * (2 * now.cells[cell] - damping * std::exchange(old.cells[cell], now.cells[cell]) + push);
    });
    for (Index r = 0; r < width; ++r) {
      const auto along_row = [&](Index z) { return 0.25 * p(z, r) + 0.75 * p.or_zero(z, r + 1); };
      traces(t - 1, r) = static_cast<float>((along_row(2) + along_row(3)) / 2);
    }
    if (t == steps / 2) std::ranges::copy(p.cells, snapshot.cells.begin());
  }
  BuiltGraph graph("examples/seismic.cnc");
  graph.expect({{argument("T", steps), "SHOT=11", "frequency=150", "SHOTS=2", "buried=2.5", "shot_offset=0.25",
                 "shot_gap=0.75", "receiver_offset=0.75"},
                {{"speed", speed}},
                {{"snapshot", snapshot}, {"traces", traces}},
                1e-5});
  EXPECT_THAT(graph.failure({{"SHOT=11", "interval=0.1"}, {{"speed", speed}}}), testing::HasSubstr("too long"));
}

}  // namespace
}  // namespace cnc::graphs
