// ScaLAPACK's Cholesky, at its best block size, grid and triangle. Start it with mpirun, one thread for each rank.
#include <mpi.h>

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

// The output holds this rank's cells of L, and zeros elsewhere.
Outcome factor(const std::vector<double>& matrix, Index n, const cnc::BlockCyclic& layout, char triangle) {
  const int rank = world(MPI_Comm_rank);
  const std::vector<int> position = layout.position(rank).value();
  const std::vector<Index> shape = layout.local_shape({n, n}, rank);
  std::vector<double> local;
  std::vector<Index> places;  // In L, or -1 for a cell of the other triangle.
  for (Index column = 0; column < shape[1]; ++column) {
    for (Index row = 0; row < shape[0]; ++row) {
      const Index i = layout.axes[0].global_index(row, position[0]);
      const Index j = layout.axes[1].global_index(column, position[1]);
      const Index place = std::max(i, j) * n + std::min(i, j);
      local.push_back(matrix[place]);
      places.push_back((triangle == 'L' ? i >= j : i <= j) ? place : -1);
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
  Outcome outcome{seconds, std::vector<double>(n * n)};
  MPI_Allreduce(MPI_IN_PLACE, &outcome.seconds, 1, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
  for (std::size_t cell = 0; cell < local.size(); ++cell) {
    if (places[cell] >= 0) outcome.output[places[cell]] = local[cell];
  }
  return outcome;
}

Outcome cholesky(Index n) {
  const std::vector<double> matrix = dominant_matrix(n);
  const int ranks = world(MPI_Comm_size);
  Outcome best{std::numeric_limits<double>::infinity(), {}};
  for (const Index block : {64, 128, 256, 384}) {
    for (const int rows : {1, ranks}) {
      for (const char triangle : {'L', 'U'}) {
        Outcome outcome = factor(matrix, n, {{{block, rows}, {block, ranks / rows}}}, triangle);
        if (outcome.seconds < best.seconds) best = std::move(outcome);
      }
    }
  }
  MPI_Allreduce(MPI_IN_PLACE, best.output.data(), static_cast<int>(n * n), MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
  return best;
}

}  // namespace

int main(int count, char** words) {
  if (count != 4 || words[2] != std::string("cholesky")) {
    fmt::print(stderr, "arguments: OUTPUT cholesky N\n");
    return 2;
  }
  MPI_Init(&count, &words);
  const Outcome best = cholesky(std::stol(words[3]));
  if (world(MPI_Comm_rank) == 0) report(best, words[1]);
  MPI_Finalize();
  return 0;
}
