// The factorisations and solves are given a product, and must find its factors again.
#include <gtest/gtest.h>

#include <cmath>

#include "graphs/built_graph.hpp"

namespace cnc::graphs {
namespace {

// The parameter ends the graph's name.
class Kernels : public testing::TestWithParam<std::string> {
 protected:
  static BuiltGraph built(const std::string& name) { return BuiltGraph("stdlib/linalg/" + name + GetParam() + ".cnc"); }

  // The BLAS version must leave only `fine` tiles of side 8 to the steps, or its results say little about it.
  static void expect_library_calls(BuiltGraph& graph, const Trial& trial, Index fine = 0) {
    if (GetParam().empty()) return;
    EXPECT_EQ(graph.statistic("coarse_steps", trial, {"--tile", "8"}),
              graph.statistic("super_steps", trial, {"--tile", "8"}) - fine);
  }
};

INSTANTIATE_TEST_SUITE_P(Linalg, Kernels, testing::Values("", "_blas"),
                         [](const auto& info) { return info.param.empty() ? "Fine" : "Blas"; });

TEST_P(Kernels, Gemm) {
  BuiltGraph graph = built("gemm");
  for (const Index k : {19, 1, 0}) {
    const Reals a = noise({13, k}, 1);
    const Reals b = noise({k, 37}, 2);
    const Trial trial{{}, {{"A", a}, {"B", b}}, {{"C", product(a, b)}}, rounding};
    graph.expect(trial);
    expect_library_calls(graph, trial);
  }
  if (GetParam().empty()) return;

  // Sixteen updates in a row need only the one block.
  const Trial chain{{}, {{"A", noise({64, 64}, 1)}, {"B", noise({64, 64}, 2)}}, {{"C", Reals({64, 64})}}};
  EXPECT_LT(graph.statistic("peak_bytes", chain, {"--tile", "64x64x4"}), 2 * 64 * 64 * 8);
}

TEST_P(Kernels, Cholesky) {
  BuiltGraph graph = built("cholesky");
  for (const Index n : {35, 1, 0}) {
    const Reals l = lower_triangle(n, 1);
    const Trial trial{{}, {{"A", product(l, transposed(l))}}, {{"L", l}}, rounding};
    graph.expect(trial);
    expect_library_calls(graph, trial);
  }
  EXPECT_THAT(graph.failure({{}, {{"A", Reals({3, 3}, 1)}}}), testing::HasSubstr("not positive definite"));
  Reals holed({40, 40});
  for (Index i = 0; i < 40; ++i) holed(i, i) = i == 11 ? NAN : 1;
  EXPECT_THAT(graph.failure({{"--tile", "20"}, {{"A", holed}}}), testing::HasSubstr("not positive definite"));
}

Reals with_unit_diagonal(Reals matrix) {
  for (Index i = 0; i < matrix.shape[0]; ++i) matrix(i, i) = 1;
  return matrix;
}

TEST_P(Kernels, Lu) {
  BuiltGraph graph = built("lu");
  for (const Index n : {35, 1, 0}) {
    const Reals l = with_unit_diagonal(lower_triangle(n, 1));
    const Reals u = transposed(lower_triangle(n, 2));
    Reals packed = u;
    for (Index i = 0; i < n; ++i) {
      for (Index j = 0; j < i; ++j) packed(i, j) = l(i, j);
    }
    const Trial trial{{}, {{"A", product(l, u)}}, {{"LU", packed}}, rounding};
    graph.expect(trial);
    expect_library_calls(graph, trial, (n + 7) / 8);
  }
}

TEST_P(Kernels, SolveLower) {
  BuiltGraph graph = built("solve_lower");
  for (const Index m : {18, 1, 0}) {
    const Reals l = lower_triangle(21, 1);
    const Reals x = noise({21, m}, 2);
    const Trial trial{{}, {{"L", l}, {"B", product(l, x)}}, {{"X", x}}, rounding};
    graph.expect(trial);
    expect_library_calls(graph, trial);
    graph.expect({{"unit=true"}, {{"L", l}, {"B", product(with_unit_diagonal(l), x)}}, {{"X", x}}, rounding});
  }
}

TEST_P(Kernels, SolveUpper) {
  BuiltGraph graph = built("solve_upper");
  for (const Index n : {21, 1, 0}) {
    const Reals u = transposed(lower_triangle(n, 1));
    const Reals x = noise({n, 18}, 2);
    const Trial trial{{}, {{"U", u}, {"B", product(u, x)}}, {{"X", x}}, rounding};
    graph.expect(trial);
    expect_library_calls(graph, trial);
  }
}

TEST(Linalg, Gemv) {
  BuiltGraph graph("stdlib/linalg/gemv.cnc");
  for (const Index n : {41, 0}) {
    const Reals a = noise({23, n}, 1);
    const Reals x = noise({n}, 2);
    graph.expect({{}, {{"A", a}, {"x", x}}, {{"y", product(a, x)}}, rounding});
  }
}

TEST(Linalg, Dot) {
  BuiltGraph graph("stdlib/linalg/dot.cnc");
  for (const Index n : {301, 0}) {
    const Reals x = noise({n}, 1);
    const Reals y = noise({n}, 2);
    const double dot = std::inner_product(x.cells.begin(), x.cells.end(), y.cells.begin(), 0.0);
    graph.expect({{}, {{"x", x}, {"y", y}}, {{"product", scalar(dot)}}, rounding});
  }
}

TEST(Linalg, Norm) {
  BuiltGraph graph("stdlib/linalg/norm.cnc");
  for (const Reals& x : {noise({301}, 1), noise({20}, 2, -1e300), Reals({5}), Reals({0})}) {
    double norm = 0;
    for (const double entry : x.cells) norm = std::hypot(norm, entry);
    graph.expect({{}, {{"x", x}}, {{"norm", scalar(norm)}}, rounding});
  }
}

// No multiplier is as large as 1, so partial pivoting must undo the shuffle.
TEST(Linalg, LuWithPivotingFindsTheOrderOfTheRows) {
  BuiltGraph graph("stdlib/linalg/lu_pivot.cnc");
  for (const Index n : {53, 32, 5, 1, 0}) {
    Reals l = lower_triangle(n, 1);
    for (double& entry : l.cells) entry /= 8;
    l = with_unit_diagonal(l);
    const Reals u = transposed(lower_triangle(n, 2));
    const Reals ordered = product(l, u);
    Array<std::int64_t> order({n});
    Reals a = ordered;
    Reals packed = u;
    for (Index i = 0; i < n; ++i) {
      order(i) = (7 * i + 3) % n;
      std::copy_n(&ordered.cells[i * n], n, &a(order(i), 0));
      std::copy_n(&l(i, 0), i, &packed(i, 0));
    }
    graph.expect({{}, {{"A", a}}, {{"LU", packed}, {"order", order}}, rounding});
  }
  EXPECT_THAT(graph.failure({{}, {{"A", Reals({20, 20}, 1)}}}), testing::HasSubstr("singular"));
}

TEST(Sparse, ProductMatchesThatOfTheDenseMatrix) {
  BuiltGraph graph("stdlib/sparse/spmv.cnc");
  for (const double density : {0.1, 0.0}) {
    Reals dense = noise({41, 29}, 1);
    Array<std::int32_t> indptr({42});
    Array<std::int32_t> indices({0});
    Reals data({0});
    for (Index i = 0; i < 41; ++i) {
      for (std::int32_t j = 0; j < 29; ++j) {
        if (dense(i, j) >= density) dense(i, j) = 0;
        if (dense(i, j) == 0) continue;
        indices.cells.push_back(j);
        data.cells.push_back(dense(i, j));
      }
      indptr(i + 1) = static_cast<std::int32_t>(data.cells.size());
    }
    indices.shape = data.shape = {std::ssize(data.cells)};
    const Reals x = noise({29}, 2);
    const auto inputs = [&] {
      return std::vector<NamedArray>{{"indptr", indptr}, {"indices", indices}, {"data", data}, {"x", x}};
    };
    graph.expect({{}, inputs(), {{"y", product(dense, x)}}, rounding});
    if (data.cells.empty()) continue;
    indices(0) = 29;
    EXPECT_THAT(graph.failure({{}, inputs()}), testing::HasSubstr("index 29 of x is outside its range 0..28"));
  }
}

TEST(Examples, SolveComposesTheLibrary) {
  BuiltGraph graph("examples/solve.cnc");
  for (const Index m : {5, 1}) {
    const Reals a = noise({22, 22}, 1);
    const Reals x = noise({22, m}, 2);
    Reals shifted = a;
    for (Index i = 0; i < 22; ++i) shifted(i, i) += 30;
    graph.expect(
        {{"shift=30"}, {{"A", a}, {"B", product(shifted, x)}}, {{"X", x}, {"residual", scalar(0.0)}}, rounding});
  }
}

}  // namespace
}  // namespace cnc::graphs
