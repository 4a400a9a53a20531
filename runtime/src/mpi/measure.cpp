#include "mpi/measure.hpp"

#include <algorithm>
#include <cstdio>
#include <cstring>
#include <memory>

#include "model/calibration.hpp"
#include "mpi/check.hpp"

namespace cnc {
namespace {

constexpr int repeats = 7;
constexpr std::size_t large_array = std::size_t{64} << 20;  // Far more than a core's share of the caches.
constexpr int piece_bytes = 128 << 10;
constexpr int row_bytes = 512;

// The least of some tries, each as long as its slowest rank.
double best_seconds(const Communicator& world, const std::function<void()>& work) {
  double best = 1e9;
  for (int repeat = 0; repeat < repeats; ++repeat) {
    check_mpi(MPI_Barrier(world.handle()));
    const double start = MPI_Wtime();
    work();
    double seconds = MPI_Wtime() - start;
    check_mpi(MPI_Allreduce(MPI_IN_PLACE, &seconds, 1, MPI_DOUBLE, MPI_MAX, world.handle()));
    best = std::min(best, seconds);
  }
  return best;
}

// Every rank sends to the one half way round, which is on another node if there are several.
double exchange_seconds(const Communicator& world, int bytes, int times) {
  const int distance = world.size() / 2;
  std::vector<char> out(bytes);
  std::vector<char> in(bytes);
  return best_seconds(world,
                      [&] {
                        for (int time = 0; time < times; ++time) {
                          check_mpi(MPI_Sendrecv(out.data(), bytes, MPI_BYTE, (world.rank() + distance) % world.size(),
                                                 0, in.data(), bytes, MPI_BYTE,
                                                 (world.rank() + world.size() - distance) % world.size(), 0,
                                                 world.handle(), MPI_STATUS_IGNORE));
                          out.swap(in);
                        }
                      }) /
         times;
}

double all_to_all_seconds(const Communicator& world) {
  constexpr int times = 50;
  std::vector<double> out(world.size());
  std::vector<double> in(world.size());
  return best_seconds(world,
                      [&] {
                        for (int time = 0; time < times; ++time)
                          check_mpi(MPI_Alltoall(out.data(), 1, MPI_DOUBLE, in.data(), 1, MPI_DOUBLE, world.handle()));
                      }) /
         times;
}

void measure_messages(const Communicator& world, MachineCosts& costs) {
  costs.message_latency = exchange_seconds(world, sizeof(double), 200);
  const double piece = exchange_seconds(world, piece_bytes, 50);
  costs.transfer_per_byte = std::max(piece - costs.message_latency, piece / 2) / piece_bytes;
  costs.collective_per_rank = all_to_all_seconds(world) / world.size();
}

// Rows go between a large array and a piece that stays in the cache.
void measure_copies(const Communicator& world, MachineCosts& costs) {
  std::vector<char> array(large_array, 1);
  std::vector<char> piece(piece_bytes);
  const auto per_byte = [&](bool packing) {
    return best_seconds(world,
                        [&] {
                          for (std::size_t offset = 0; offset < large_array; offset += row_bytes) {
                            char* const near = piece.data() + offset % piece_bytes;
                            std::memcpy(packing ? near : &array[offset], packing ? &array[offset] : near, row_bytes);
                          }
                        }) /
           large_array;
  };
  costs.pack_per_byte = per_byte(true);
  costs.unpack_per_byte = per_byte(false);
  costs.allocate_per_byte = best_seconds(world, [&] { array = std::vector<char>(large_array, 1); }) / large_array;
}

}  // namespace

MachineCosts agreed_costs(const Communicator* world) {
  MachineCosts costs;
  together(world, [&] {
    if (world != nullptr && world->rank() != 0) return;
    static const MachineCosts saved = saved_costs();  // A caller may redistribute thousands of times.
    costs = saved;
  });
  if (world != nullptr) check_mpi(MPI_Bcast(&costs, sizeof costs, MPI_BYTE, 0, world->handle()));
  return costs;
}

int measure_main() {
  const MpiSession session;
  const Communicator world(MPI_COMM_WORLD);
  MachineCosts costs;
  if (world.size() > 1) measure_messages(world, costs);
  measure_copies(world, costs);
  return world.rank() == 0 && std::fputs(calibration_text(costs).c_str(), stdout) < 0 ? 1 : 0;
}

}  // namespace cnc
