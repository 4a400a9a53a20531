// The loops a user would write, with OpenMP wherever one loop is plainly parallel.
#include <cmath>
#include <numeric>

#include "rival.hpp"

namespace {

Outcome heat2d(Sizes sizes) {
  const Index n = sizes.n;
  const Index w = n + 2;
  auto a = padded_square(n);
  auto b = a;
  const double seconds = seconds_of([&] {
    for (Index t = 0; t < sizes.steps; ++t, a.swap(b)) {
#pragma omp parallel for
      for (Index i = 1; i <= n; ++i) {
        const double* __restrict p = &a[i * w];
        double* __restrict q = &b[i * w];
        for (Index j = 1; j <= n; ++j) q[j] = 0.2 * (p[j] + p[j - 1] + p[j + 1] + p[j - w] + p[j + w]);
      }
    }
  });
  return {seconds, unpadded_square(a, n)};
}

Outcome heat3d(Sizes sizes) {
  const Index n = sizes.n;
  const Index w = n + 2;
  const Index plane = w * w;
  auto a = padded_cube(n);
  auto b = a;
  const double seconds = seconds_of([&] {
    for (Index t = 0; t < sizes.steps; ++t, a.swap(b)) {
#pragma omp parallel for
      for (Index i = 1; i <= n; ++i) {
        for (Index j = 1; j <= n; ++j) {
          const double* __restrict p = &a[i * plane + j * w];
          double* __restrict q = &b[i * plane + j * w];
          for (Index k = 1; k <= n; ++k) {
            q[k] = p[k] + 0.125 * (p[k - plane] + p[k + plane] + p[k - w] + p[k + w] + p[k - 1] + p[k + 1] - 6 * p[k]);
          }
        }
      }
    }
  });
  return {seconds, unpadded_cube(a, n)};
}

Outcome seidel2d(Sizes sizes) {
  const Index n = sizes.n;
  const Index w = n + 2;
  auto a = padded_square(n);
  const double seconds = seconds_of([&] {
    for (Index t = 0; t < sizes.steps; ++t) {
      for (Index i = 1; i <= n; ++i) {
        for (Index j = 1; j <= n; ++j) {
          double* p = &a[i * w + j];
          *p = (p[-w - 1] + p[-w] + p[-w + 1] + p[-1] + p[0] + p[1] + p[w - 1] + p[w] + p[w + 1]) / 9.0;
        }
      }
    }
  });
  return {seconds, unpadded_square(a, n)};
}

Outcome edit(Sizes sizes) {
  const Index n = sizes.n;
  const auto a = noise<std::uint8_t>(n, 4, 1);
  const auto b = noise<std::uint8_t>(n, 4, 2);
  std::vector<int> above(n + 1);
  std::vector<int> row(n + 1);
  const double seconds = seconds_of([&] {
    std::iota(above.begin(), above.end(), 0);
    for (Index i = 1; i <= n; ++i, above.swap(row)) {
      int left = row[0] = static_cast<int>(i);
      for (Index j = 1; j <= n; ++j) {
        const int not_from_left = std::min(above[j] + 1, above[j - 1] + (a[i - 1] != b[j - 1] ? 1 : 0));
        row[j] = left = std::min(not_from_left, left + 1);
      }
    }
  });
  return {seconds, {static_cast<double>(above[n])}};
}

Outcome cube3d(Sizes sizes) {
  const Index n = sizes.n;
  const Index w = n + 1;
  std::vector<std::uint32_t> v(w * w);
  const double seconds = seconds_of([&] {
    for (Index i = 0; i < n; ++i) {
      for (Index j = 1; j <= n; ++j) {
        for (Index k = 1; k <= n; ++k) v[j * w + k] += v[(j - 1) * w + k] + v[j * w + k - 1] + 1;
      }
    }
  });
  return {seconds, {static_cast<double>(v.back())}};
}

// The same cube with one OpenMP task per step.
Outcome cube3d_tasks(Sizes sizes) {
  const Index n = sizes.n;
  const Index w = n + 1;
  std::vector<std::uint32_t> v(w * w * w);
  const double seconds = seconds_of([&] {
#pragma omp parallel
#pragma omp single
    for (Index i = 1; i <= n; ++i) {
      for (Index j = 1; j <= n; ++j) {
        for (Index k = 1; k <= n; ++k) {
          std::uint32_t* p = &v[(i * w + j) * w + k];
#pragma omp task depend(in : p[-w * w], p[-w], p[-1]) depend(out : p[0])
          *p = p[-w * w] + p[-w] + p[-1] + 1;
        }
      }
    }
  });
  return {seconds, {static_cast<double>(v.back())}};
}

Outcome gemm(Sizes sizes) {
  const Index n = sizes.n;
  const auto a = noise<double>(n * n, 1, 1);
  const auto b = noise<double>(n * n, 1, 2);
  std::vector<double> c(n * n);
  const double seconds = seconds_of([&] {
#pragma omp parallel for
    for (Index i = 0; i < n; ++i) {
      for (Index k = 0; k < n; ++k) {
        const double x = a[i * n + k];
        for (Index j = 0; j < n; ++j) c[i * n + j] = std::fma(x, b[k * n + j], c[i * n + j]);
      }
    }
  });
  return {seconds, c};
}

Outcome lu(Sizes sizes) {
  const Index n = sizes.n;
  auto a = dominant_matrix(n);
  const double seconds = seconds_of([&] {
    for (Index k = 0; k < n; ++k) {
#pragma omp parallel for
      for (Index i = k + 1; i < n; ++i) {
        const double l = a[i * n + k] /= a[k * n + k];
        for (Index j = k + 1; j < n; ++j) a[i * n + j] = std::fma(-l, a[k * n + j], a[i * n + j]);
      }
    }
  });
  return {seconds, a};
}

Outcome floyd(Sizes sizes) {
  const Index n = sizes.n;
  auto d = noise<int>(n * n, 1e6);
  const double seconds = seconds_of([&] {
    for (Index k = 0; k < n; ++k) {
#pragma omp parallel for
      for (Index i = 0; i < n; ++i) {
        if (i == k) continue;  // Row k cannot change: no weight is negative.
        const int to = d[i * n + k];
        for (Index j = 0; j < n; ++j) d[i * n + j] = std::min(d[i * n + j], to + d[k * n + j]);
      }
    }
  });
  return {seconds, {d.begin(), d.end()}};
}

}  // namespace

int main(int count, char** words) {
  return run_rival({words, words + count}, {{"heat2d", heat2d},
                                            {"heat3d", heat3d},
                                            {"seidel2d", seidel2d},
                                            {"edit", edit},
                                            {"cube3d", cube3d},
                                            {"cube3d_tasks", cube3d_tasks},
                                            {"gemm", gemm},
                                            {"lu", lu},
                                            {"floyd", floyd}});
}
