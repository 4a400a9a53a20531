#include "cli/core_share.hpp"

#include <sched.h>
#include <tbb/task_arena.h>

#include <algorithm>

namespace cnc {

int core_share(int ranks) { return std::max(1, tbb::this_task_arena::max_concurrency() / ranks); }

int core_share(const Communicator* world) {
  if (world == nullptr) return core_share(1);

  MPI_Comm machine = MPI_COMM_NULL;
  MPI_Comm_split_type(world->handle(), MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &machine);
  int neighbours = 0;
  MPI_Comm_size(machine, &neighbours);
  cpu_set_t own{};
  sched_getaffinity(0, sizeof own, &own);
  std::vector<cpu_set_t> all(neighbours);
  MPI_Allgather(&own, sizeof own, MPI_BYTE, all.data(), sizeof own, MPI_BYTE, machine);
  MPI_Comm_free(&machine);

  const auto sharers = std::ranges::count_if(all, [&](cpu_set_t other) {
    CPU_AND(&other, &other, &own);
    return CPU_COUNT(&other) > 0;
  });
  int share = core_share(std::max(1, static_cast<int>(sharers)));
  MPI_Allreduce(MPI_IN_PLACE, &share, 1, MPI_INT, MPI_MIN, world->handle());
  return share;
}

}  // namespace cnc
