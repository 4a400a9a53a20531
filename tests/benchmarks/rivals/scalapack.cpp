// ScaLAPACK's Cholesky, at its best block size, grid and triangle. Start it with mpirun, one thread for each rank.
#include <mpi.h>

#include <array>
#include <limits>
#include <stdexcept>

#include "redistribute/scalapack.hpp"
#include "rival.hpp"

extern "C" void pdpotrf_(const char* triangle, const int* n, double* a, const int* row, const int* column,
                         const int* descriptor, int* status);

namespace {

int world(int (*query)(MPI_Comm, int*)) {
  int value = 0;
  query(MPI_COMM_WORLD, &value);
  return value;
}

Outcome factor(const std::vector<double>& matrix, Index n, const cnc::BlockCyclic& layout, char triangle) {
  const int rank = world(MPI_Comm_rank);
  const std::vector<int> position = layout.position(rank).value();
  const std::vector<Index> shape = layout.local_shape({n, n}, rank);
  std::vector<double> local;
  bool has_last_cell = false;
  for (Index column = 0; column < shape[1]; ++column) {
    for (Index row = 0; row < shape[0]; ++row) {
      const auto [j, i] = std::minmax(
          {layout.axes[0].global_index(row, position[0]), layout.axes[1].global_index(column, position[1])});
      local.push_back(matrix[i * n + j]);
      has_last_cell = j == n - 1;
    }
  }

  const cnc::redistribution::ScalapackLayout described({n, n}, layout, rank);
  const int size = static_cast<int>(n);
  const int one = 1;
  int status = 0;
  MPI_Barrier(MPI_COMM_WORLD);
  const double seconds =
      seconds_of([&] { pdpotrf_(&triangle, &size, local.data(), &one, &one, described.descriptor(), &status); });
  if (status != 0) throw std::runtime_error("pdpotrf failed");
  std::array<double, 2> outcome{seconds, has_last_cell ? local.back() : 0};
  MPI_Allreduce(MPI_IN_PLACE, outcome.data(), 2, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
  return {outcome[0], outcome[1]};
}

Outcome cholesky(Index n) {
  const std::vector<double> matrix = dominant_matrix(n);
  const int ranks = world(MPI_Comm_size);
  Outcome best{std::numeric_limits<double>::infinity(), 0};
  for (const Index block : {64, 128, 256, 384}) {
    for (const int rows : {1, ranks}) {
      for (const char triangle : {'L', 'U'}) {
        const Outcome outcome = factor(matrix, n, {{{block, rows}, {block, ranks / rows}}}, triangle);
        if (outcome.seconds < best.seconds) best = outcome;
      }
    }
  }
  return best;
}

}  // namespace

int main(int count, char** words) {
  if (count != 3 || words[1] != std::string("cholesky")) {
    fmt::print(stderr, "arguments: cholesky N\n");
    return 2;
  }
  MPI_Init(&count, &words);
  const Outcome best = cholesky(std::stol(words[2]));
  if (world(MPI_Comm_rank) == 0) fmt::print("{} {}\n", best.seconds, best.checksum);
  MPI_Finalize();
  return 0;
}
