// An MPI program that solves -Δu = 2π² sin(πx) sin(πy) on the unit square, with u = 0 on its rim. It keeps its grids
// distributed, calls a graph until the residual is small, and compares the result with the exact solution.
#include <algorithm>
#include <cmath>
#include <cstdio>
#include <numbers>
#include <vector>

#include "poisson.hpp"

namespace {

using cnc::Index;
using std::numbers::pi;

constexpr Index n = 255;
constexpr double h = 1.0 / (n + 1);
constexpr Index sweeps_per_call = 100;
constexpr int most_calls = 50;

// This rank's columns of sin(πx) sin(πy).
std::vector<double> exact_solution(const cnc::BlockCyclic& layout, int rank) {
  const auto sine = [](Index index) { return std::sin(pi * h * static_cast<double>(index + 1)); };
  std::vector<double> cells;
  for (Index column = 0; column < layout.axes[1].local_extent(n, rank); ++column) {
    const Index j = layout.axes[1].global_index(column, rank);
    for (Index i = 0; i < n; ++i) cells.push_back(sine(i) * sine(j));
  }
  return cells;
}

bool solve(int rank, int ranks) {
  const cnc::BlockCyclic layout{.axes = {{.block = n, .ranks = 1}, {.block = 32, .ranks = ranks}}};
  const std::vector<double> exact = exact_solution(layout, rank);
  std::vector<double> source = exact;
  for (double& cell : source) cell *= 2 * pi * pi * h * h;
  std::vector<double> u(exact.size());

  double residual = HUGE_VAL;
  for (int call = 1; call <= most_calls && residual > 1e-11; ++call) {
    poisson::run({source.data(), {n, n}, layout}, {u.data(), {n, n}, layout}, {u.data(), {n, n}, layout}, &residual,
                 {.SWEEPS = sweeps_per_call, .omega = 2 / (1 + std::sin(pi * h))}, {.communicator = MPI_COMM_WORLD});
    MPI_Bcast(&residual, 1, MPI_DOUBLE, 0, MPI_COMM_WORLD);
    if (rank == 0) std::printf("%4ld sweeps: residual %.1e\n", call * sweeps_per_call, residual);
  }

  double error = 0;
  for (std::size_t cell = 0; cell < u.size(); ++cell) error = std::max(error, std::abs(u[cell] - exact[cell]));
  MPI_Allreduce(MPI_IN_PLACE, &error, 1, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
  const double predicted = pi * pi * h * h / 12;  // The five-point scheme's own error.
  if (rank == 0) std::printf("largest error %.3e; the scheme predicts %.3e\n", error, predicted);
  return std::abs(error / predicted - 1) < 0.01;
}

}  // namespace

int main(int argc, char** argv) {
  int provided = 0;
  int rank = 0;
  int ranks = 0;
  MPI_Init_thread(&argc, &argv, MPI_THREAD_SERIALIZED, &provided);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  const bool solved = solve(rank, ranks);
  MPI_Finalize();
  return solved ? 0 : 1;
}
