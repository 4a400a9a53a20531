// Loop nests for Polly: affine bounds and subscripts, no aliasing, no pointer swaps, one nest to a function.
// Compile with -Rpass-analysis=polly-scops to see that it takes each nest whole.
#include <numeric>
#include <stdexcept>

#include "rival.hpp"

namespace {

// Two steps to an iteration, from a to b and back.
[[gnu::noinline]] void heat2d_nest(Index w, Index pairs, double* __restrict a, double* __restrict b) {
  const auto step = [w](const double* p, double* q) __attribute__((always_inline)) {
    for (Index i = 1; i < w - 1; ++i) {
      for (Index j = 1; j < w - 1; ++j) {
        const Index c = i * w + j;
        q[c] = 0.2 * (p[c] + p[c - 1] + p[c + 1] + p[c - w] + p[c + w]);
      }
    }
  };
  for (Index t = 0; t < pairs; ++t) {
    step(a, b);
    step(b, a);
  }
}

[[gnu::noinline]] void heat3d_nest(Index w, Index pairs, double* __restrict a, double* __restrict b) {
  const auto step = [w](const double* p, double* q) __attribute__((always_inline)) {
    for (Index i = 1; i < w - 1; ++i) {
      for (Index j = 1; j < w - 1; ++j) {
        for (Index k = 1; k < w - 1; ++k) {
          const Index c = (i * w + j) * w + k;
          q[c] = p[c] + 0.125 * (p[c - w * w] + p[c + w * w] + p[c - w] + p[c + w] + p[c - 1] + p[c + 1] - 6 * p[c]);
        }
      }
    }
  };
  for (Index t = 0; t < pairs; ++t) {
    step(a, b);
    step(b, a);
  }
}

[[gnu::noinline]] void seidel2d_nest(Index w, Index steps, double* __restrict a) {
  for (Index t = 0; t < steps; ++t) {
    for (Index i = 1; i < w - 1; ++i) {
      for (Index j = 1; j < w - 1; ++j) {
        const Index c = i * w + j;
        a[c] = (a[c - w - 1] + a[c - w] + a[c - w + 1] + a[c - 1] + a[c] + a[c + 1] + a[c + w - 1] + a[c + w] +
                a[c + w + 1]) /
               9.0;
      }
    }
  }
}

// Two rows, not the whole table: that would take 6.4 GB at the size of the race.
[[gnu::noinline]] void edit_nest(Index n, const std::uint8_t* __restrict a, const std::uint8_t* __restrict b,
                                 int* __restrict above, int* __restrict row) {
  for (Index i = 1; i <= n; ++i) {
    row[0] = static_cast<int>(i);
    for (Index j = 1; j <= n; ++j) {
      const int not_from_left = std::min(above[j] + 1, above[j - 1] + (a[i - 1] != b[j - 1] ? 1 : 0));
      row[j] = std::min(not_from_left, row[j - 1] + 1);
    }
    for (Index j = 0; j <= n; ++j) above[j] = row[j];
  }
}

[[gnu::noinline]] void cube3d_nest(Index w, std::uint32_t* __restrict v) {
  for (Index i = 1; i < w; ++i) {
    for (Index j = 1; j < w; ++j) {
      for (Index k = 1; k < w; ++k) v[j * w + k] += v[(j - 1) * w + k] + v[j * w + k - 1] + 1;
    }
  }
}

[[gnu::noinline]] void gemm_nest(Index n, const double* __restrict a, const double* __restrict b,
                                 double* __restrict c) {
#pragma STDC FP_CONTRACT ON  // The graph uses std::fma.
  for (Index i = 0; i < n; ++i) {
    for (Index j = 0; j < n; ++j) {
      for (Index k = 0; k < n; ++k) c[i * n + j] += a[i * n + k] * b[k * n + j];
    }
  }
}

[[gnu::noinline]] void lu_nest(Index n, double* __restrict a) {
#pragma STDC FP_CONTRACT ON
  for (Index k = 0; k < n; ++k) {
    for (Index i = k + 1; i < n; ++i) a[i * n + k] /= a[k * n + k];
    for (Index i = k + 1; i < n; ++i) {
      for (Index j = k + 1; j < n; ++j) a[i * n + j] -= a[i * n + k] * a[k * n + j];
    }
  }
}

[[gnu::noinline]] void floyd_nest(Index n, int* __restrict d) {
  for (Index k = 0; k < n; ++k) {
    for (Index i = 0; i < n; ++i) {
      for (Index j = 0; j < n; ++j) {
        const int direct = d[i * n + j];
        d[i * n + j] = std::min(direct, d[i * n + k] + d[k * n + j]);
      }
    }
  }
}

Index step_pairs(Sizes sizes) {
  if (sizes.steps % 2 != 0) throw std::invalid_argument("T must be even");
  return sizes.steps / 2;
}

Outcome heat2d(Sizes sizes) {
  auto a = padded_square(sizes.n);
  auto b = a;
  const double seconds = seconds_of([&] { heat2d_nest(sizes.n + 2, step_pairs(sizes), a.data(), b.data()); });
  return {seconds, unpadded_square(a, sizes.n)};
}

Outcome heat3d(Sizes sizes) {
  auto a = padded_cube(sizes.n);
  auto b = a;
  const double seconds = seconds_of([&] { heat3d_nest(sizes.n + 2, step_pairs(sizes), a.data(), b.data()); });
  return {seconds, unpadded_cube(a, sizes.n)};
}

Outcome seidel2d(Sizes sizes) {
  auto a = padded_square(sizes.n);
  const double seconds = seconds_of([&] { seidel2d_nest(sizes.n + 2, sizes.steps, a.data()); });
  return {seconds, unpadded_square(a, sizes.n)};
}

Outcome edit(Sizes sizes) {
  const auto a = noise<std::uint8_t>(sizes.n, 4, 1);
  const auto b = noise<std::uint8_t>(sizes.n, 4, 2);
  std::vector<int> above(sizes.n + 1);
  std::vector<int> row(sizes.n + 1);
  std::iota(above.begin(), above.end(), 0);
  const double seconds = seconds_of([&] { edit_nest(sizes.n, a.data(), b.data(), above.data(), row.data()); });
  return {seconds, {static_cast<double>(above.back())}};
}

Outcome cube3d(Sizes sizes) {
  std::vector<std::uint32_t> v((sizes.n + 1) * (sizes.n + 1));
  const double seconds = seconds_of([&] { cube3d_nest(sizes.n + 1, v.data()); });
  return {seconds, {static_cast<double>(v.back())}};
}

Outcome gemm(Sizes sizes) {
  const auto a = noise<double>(sizes.n * sizes.n, 1, 1);
  const auto b = noise<double>(sizes.n * sizes.n, 1, 2);
  std::vector<double> c(a.size());
  const double seconds = seconds_of([&] { gemm_nest(sizes.n, a.data(), b.data(), c.data()); });
  return {seconds, c};
}

Outcome lu(Sizes sizes) {
  auto a = dominant_matrix(sizes.n);
  const double seconds = seconds_of([&] { lu_nest(sizes.n, a.data()); });
  return {seconds, a};
}

Outcome floyd(Sizes sizes) {
  auto d = noise<int>(sizes.n * sizes.n, 1e6);
  const double seconds = seconds_of([&] { floyd_nest(sizes.n, d.data()); });
  return {seconds, {d.begin(), d.end()}};
}

}  // namespace

int main(int count, char** words) {
  return run_rival({words, words + count}, {{"heat2d", heat2d},
                                            {"heat3d", heat3d},
                                            {"seidel2d", seidel2d},
                                            {"edit", edit},
                                            {"cube3d", cube3d},
                                            {"gemm", gemm},
                                            {"lu", lu},
                                            {"floyd", floyd}});
}
