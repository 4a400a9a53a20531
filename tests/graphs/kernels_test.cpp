// Kernels of linear algebra and statistics, against their definitions.
#include <gtest/gtest.h>

#include <cmath>

#include "graphs/built_graph.hpp"

namespace cnc::graphs {
namespace {

Reals sum_of(Reals a, const Reals& b) {
  std::ranges::transform(a.cells, b.cells, a.cells.begin(), std::plus());
  return a;
}

Reals whole_numbers(const std::vector<Index>& shape, unsigned seed) {
  Reals values = noise(shape, seed, 100);
  for (double& cell : values.cells) cell = std::floor(cell);
  return values;
}

Array<Index> as_integers(const Reals& values) {
  Array<Index> integers(values.shape);
  std::ranges::copy(values.cells, integers.cells.begin());
  return integers;
}

TEST(Textbook, Syrk) {
  BuiltGraph graph("tests/graphs/cnc/syrk.cnc");
  for (const Index k : {11, 0}) {
    const Reals a = noise({21, k}, 1);
    const Reals c = noise({21, 21}, 2);
    Reals update = product(a, transposed(a));
    for (Index i = 0; i < 21; ++i) {
      for (Index j = i + 1; j < 21; ++j) update(i, j) = 0;
    }
    graph.expect({{}, {{"A", a}, {"C", c}}, {{"sum", sum_of(c, update)}}, rounding});
  }
}

TEST(Textbook, Trmm) {
  BuiltGraph graph("tests/graphs/cnc/trmm.cnc");
  for (const Index m : {21, 1}) {
    Reals a = lower_triangle(m, 1);
    for (Index i = 0; i < m; ++i) a(i, i) = 1;
    const Reals b = noise({m, 18}, 2);
    graph.expect({{}, {{"A", a}, {"B", b}}, {{"product", product(transposed(a), b)}}, rounding});
  }
}

TEST(Textbook, Atax) {
  BuiltGraph graph("tests/graphs/cnc/atax.cnc");
  for (const Index m : {21, 0}) {
    const Reals a = noise({m, 34}, 1);
    const Reals x = noise({34}, 2);
    graph.expect({{}, {{"A", a}, {"x", x}}, {{"y", product(transposed(a), product(a, x))}}});
  }
}

TEST(Textbook, Bicg) {
  BuiltGraph graph("tests/graphs/cnc/bicg.cnc");
  for (const Index m : {21, 0}) {
    const Reals a = whole_numbers({m, 34}, 1);
    const Reals p = whole_numbers({34}, 2);
    const Reals r = whole_numbers({m}, 3);
    graph.expect({{},
                  {{"A", a}, {"p", p}, {"r", r}},
                  {{"q", as_integers(product(a, p))}, {"s", as_integers(product(transposed(a), r))}}});
  }
}

TEST(Textbook, Mvt) {
  BuiltGraph graph("tests/graphs/cnc/mvt.cnc");
  for (const Index n : {27, 1}) {
    const Reals a = whole_numbers({n, n}, 1);
    const Reals x = whole_numbers({n}, 2);
    const Reals y = whole_numbers({n}, 3);
    const Reals sum = sum_of(x, product(sum_of(a, transposed(a)), y));
    graph.expect({{}, {{"A", a}, {"x", x}, {"y", y}}, {{"sum", as_integers(sum)}}});
  }
}

TEST(Textbook, Durbin) {
  BuiltGraph graph("tests/graphs/cnc/durbin.cnc");
  for (const Index n : {25, 1}) {
    const Reals r = noise({n}, 1, 0.02);
    Reals y({n});
    for (int sweep = 0; sweep < 60; ++sweep) {  // The Toeplitz matrix is diagonally dominant.
      for (Index i = 0; i < n; ++i) {
        y(i) = -r(i);
        for (Index j = 0; j < n; ++j) y(i) -= j == i ? 0 : r(std::abs(i - j) - 1) * y(j);
      }
    }
    graph.expect({{}, {{"r", r}}, {{"y", y}}, rounding});
  }
}

TEST(Textbook, GramSchmidt) {
  BuiltGraph graph("tests/graphs/cnc/gramschmidt.cnc");
  for (const Index n : {13, 1}) {
    constexpr Index m = 20;
    Reals q({m, n});  // The columns of the sine transform are orthonormal.
    for (Index i = 0; i < m; ++i) {
      for (Index k = 0; k < n; ++k) {
        q(i, k) = std::sqrt(2.0 / (m + 1)) * std::sin(M_PI * static_cast<double>((i + 1) * (k + 1)) / (m + 1));
      }
    }
    const Reals r = transposed(lower_triangle(n, 1));
    graph.expect({{}, {{"A", product(q, r)}}, {{"Q", q}, {"R", r}}, rounding});
  }
}

TEST(Textbook, Covariance) {
  BuiltGraph graph("tests/graphs/cnc/covariance.cnc");
  for (const Index n : {19, 2}) {
    const Reals data = noise({n, 17}, 1);
    const auto samples = static_cast<double>(n);
    const Reals totals = product(transposed(data), Reals({n}, 1));
    Reals covariance = product(transposed(data), data);
    for (Index i = 0; i < 17; ++i) {
      for (Index j = 0; j < 17; ++j)
        covariance(i, j) = (covariance(i, j) - totals(i) * totals(j) / samples) / (samples - 1);
    }
    graph.expect({{}, {{"data", data}}, {{"covariance", covariance}}, rounding});
  }
}

}  // namespace
}  // namespace cnc::graphs
