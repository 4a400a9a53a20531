// Races cnc::redistribute against ScaLAPACK's pdgemr2d, and prints a Markdown table. Arguments: N ROUNDS.
#include "cnc/redistribute.hpp"

#include <fmt/core.h>

#include <cmath>
#include <cstdio>
#include <limits>
#include <stdexcept>
#include <string>

#include "mpi/measure.hpp"
#include "redistribute/numbered_arrays.hpp"
#include "redistribute/scalapack.hpp"
#include "redistribute/strategy.hpp"

namespace cnc::redistribution {
namespace {

template <class Work>
double slowest_rank_seconds(Work work) {
  MPI_Barrier(MPI_COMM_WORLD);
  const double start = MPI_Wtime();
  work();
  double seconds = MPI_Wtime() - start;
  MPI_Allreduce(MPI_IN_PLACE, &seconds, 1, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
  return seconds;
}

struct BestSeconds {
  double ours = std::numeric_limits<double>::infinity();
  double theirs = std::numeric_limits<double>::infinity();
};

BestSeconds race(const Job& job, int rounds, const Communicator& world) {
  const std::vector<Index> numbers = numbered_share(job.shape, job.from, world.rank());
  const std::vector<double> source(numbers.begin(), numbers.end());
  std::vector<double> ours(local_strides(job, job.to, world.rank()).back() / sizeof(double));
  std::vector<double> theirs = ours;
  const ScalapackRedistribution pdgemr2d(job, world.rank(), world.size());
  const auto run_ours = [&] { redistribute(job.shape, source.data(), job.from, ours.data(), job.to, MPI_COMM_WORLD); };
  BestSeconds best;
  for (int round = 0; round < rounds; ++round) {
    best.ours = std::min(best.ours, slowest_rank_seconds(run_ours));
    best.theirs = std::min(best.theirs, slowest_rank_seconds([&] { pdgemr2d(source.data(), theirs.data()); }));
  }
  together(&world, [&] {
    if (ours != theirs) throw std::runtime_error("the results differ for " + describe(job));
  });
  return best;
}

std::string table(Index n, int rounds, const Communicator& world) {
  std::string text = "| Grid | Blocks | Milliseconds | Predicted | pdgemr2d | Ratio |\n|---|---|---|---|---|---|\n";
  const std::vector<std::pair<Index, Index>> changes{{1, 64}, {64, 128}, {36, 128}, {ceil_div(n, world.size()), 1}};
  for (const int rows : {world.size(), 1}) {
    const int columns = world.size() / rows;
    double product = 1;
    for (const auto& [from, to] : changes) {
      const Job job{{n, n}, sizeof(double), {{{from, rows}, {from, columns}}}, {{{to, rows}, {to, columns}}}};
      const auto [ours, theirs] = race(job, rounds, world);
      const double predicted = choose_strategy(job, world.size(), {}, agreed_costs(&world)).seconds;
      product *= theirs / ours;
      text += fmt::format("| {}x{} | {} to {} | {:.1f} | {:.1f} | {:.1f} | {:.2f} |\n", rows, columns, from, to,
                          1e3 * ours, 1e3 * predicted, 1e3 * theirs, theirs / ours);
    }
    const double mean = std::pow(product, 1.0 / static_cast<double>(changes.size()));
    text += fmt::format("| {}x{} | geometric mean | | | | {:.2f} |\n", rows, columns, mean);
  }
  return text;
}

}  // namespace
}  // namespace cnc::redistribution

int main(int count, char** words) try {
  if (count != 3) throw std::invalid_argument("arguments: N ROUNDS");
  const cnc::MpiSession session;
  const cnc::Communicator world(MPI_COMM_WORLD);
  const std::string text = cnc::redistribution::table(std::stol(words[1]), std::stoi(words[2]), world);
  if (world.rank() == 0) fmt::print("{}", text);
  return 0;
} catch (const std::exception& error) {
  std::fputs(error.what(), stderr);
  return 1;
}
