// The method of stdlib/solve/multigrid2d.cnc as OpenMP loops, for a square of 2^k - 1 points a side.
// Usage: multigrid SOURCE SOLUTION N, where both files are raw doubles. It prints its seconds.
#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstdio>
#include <fstream>
#include <numbers>
#include <span>
#include <string>
#include <vector>

namespace {

constexpr int levels = 5;
constexpr double damping = 0.8;
constexpr double tolerance = 1e-8;

// Points 1..n, with a border of zeros.
struct Grid {
  explicit Grid(long side) : n(side), cells((n + 2) * (n + 2)) {}

  double& operator()(long i, long j) { return cells[i * (n + 2) + j]; }
  double around(long i, long j) {
    return (*this)(i - 1, j) + (*this)(i + 1, j) + (*this)(i, j - 1) + (*this)(i, j + 1);
  }

  void fill(const auto& value) {
#pragma omp parallel for
    for (long i = 1; i <= n; ++i) {
#pragma omp simd
      for (long j = 1; j <= n; ++j) (*this)(i, j) = value(i, j);
    }
  }

  long n;
  std::vector<double> cells;
};

struct Level {
  explicit Level(long side) : f(side), u(side), spare(side) {}

  Grid f;
  Grid u;
  Grid spare;
};

void sweep_coarsest(Level& level) {
  Grid& u = level.u;
  const long sweeps = u.n + 2;
  const double omega = 2 / (1 + std::sin(std::numbers::pi / (static_cast<double>(sweeps) - 0.5)));
  std::ranges::fill(u.cells, 0);
  for (long round = 1; round <= 2 * sweeps; ++round) {
#pragma omp parallel for
    for (long i = 1; i <= u.n; ++i) {
      for (long j = 2 - (round + i) % 2; j <= u.n; j += 2)
        u(i, j) = (1 - omega) * u(i, j) + omega / 4 * (level.f(i, j) + u.around(i, j));
    }
  }
}

void cycle(std::span<Level> grids) {
  if (grids.size() == 1) {
    sweep_coarsest(grids[0]);
    return;
  }
  Grid& f = grids[0].f;
  Grid& u = grids[0].u;
  Grid& spare = grids[0].spare;
  Grid& coarse = grids[1].u;
  u.fill([&](long i, long j) { return damping * ((2 - damping) * f(i, j) + damping / 4 * f.around(i, j)) / 4; });
  spare.fill([&](long i, long j) { return f(i, j) + u.around(i, j) - 4 * u(i, j); });
  const auto row = [&](long i, long j) { return spare(i, 2 * j - 1) + 2 * spare(i, 2 * j) + spare(i, 2 * j + 1); };
  grids[1].f.fill([&](long i, long j) { return (row(2 * i - 1, j) + 2 * row(2 * i, j) + row(2 * i + 1, j)) / 4; });
  cycle(grids.subspan(1));
  u.fill([&](long i, long j) {
    return u(i, j) + (coarse(i / 2, j / 2) + coarse(i / 2, (j + 1) / 2) + coarse((i + 1) / 2, j / 2) +
                      coarse((i + 1) / 2, (j + 1) / 2)) /
                         4;
  });
  spare.fill([&](long i, long j) { return (1 - damping) * u(i, j) + damping * (f(i, j) + u.around(i, j)) / 4; });
  u.fill([&](long i, long j) { return (1 - damping) * spare(i, j) + damping * (f(i, j) + spare.around(i, j)) / 4; });
}

Grid solve(const std::vector<double>& source, long n) {
  Grid x(n);
  std::vector<Level> grids;
  for (long side = n; std::ssize(grids) <= levels; side /= 2) grids.emplace_back(side);
  for (double first = -1;;) {
    double largest = 0;
#pragma omp parallel for reduction(max : largest)
    for (long i = 1; i <= n; ++i) {
#pragma omp simd reduction(max : largest)
      for (long j = 1; j <= n; ++j) {
        grids[0].f(i, j) = source[(i - 1) * n + j - 1] + x.around(i, j) - 4 * x(i, j);
        largest = std::max(largest, std::abs(grids[0].f(i, j)));
      }
    }
    if (first < 0) first = largest;
    if (largest <= tolerance * first) return x;
    cycle(grids);
    x.fill([&](long i, long j) { return x(i, j) + grids[0].u(i, j); });
  }
}

}  // namespace

int main(int count, char** words) {
  if (count != 4) return 2;
  const long n = std::stol(words[3]);
  const auto row_bytes = static_cast<std::streamsize>(n * sizeof(double));
  std::vector<double> source(n * n);
  std::ifstream(words[1], std::ios::binary).read(reinterpret_cast<char*>(source.data()), n * row_bytes);
  const auto start = std::chrono::steady_clock::now();
  Grid solution = solve(source, n);
  std::printf("%f\n", std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count());
  std::ofstream file(words[2], std::ios::binary);
  for (long i = 1; i <= n; ++i) file.write(reinterpret_cast<const char*>(&solution(i, 1)), row_bytes);
}
