#include "cli/core_share.hpp"

#include <sched.h>
#include <sys/stat.h>
#include <tbb/task_arena.h>

#include <algorithm>

#include "model/resources.hpp"
#include "mpi/check.hpp"

namespace cnc {
namespace {

// Where a rank's processor time comes from.
struct CoreSupply {
  cpu_set_t cores{};
  ino_t quota_group = 0;  // Not its path, which is the same for different groups in different containers.
};

int share_among(int core_sharers, int quota_sharers) {
  return threads_within_quota(tbb::this_task_arena::max_concurrency() / core_sharers, own_cgroup_limits(),
                              quota_sharers);
}

}  // namespace

int core_share(int ranks) { return share_among(ranks, ranks); }

int core_share(const Communicator* world) {
  if (world == nullptr) return core_share(1);

  CoreSupply own;
  sched_getaffinity(0, sizeof own.cores, &own.cores);
  if (struct stat group{}; stat(own_cgroup_limits().quota_group.c_str(), &group) == 0) own.quota_group = group.st_ino;

  MPI_Comm machine = MPI_COMM_NULL;
  check_mpi(MPI_Comm_split_type(world->handle(), MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &machine));
  int neighbours = 0;
  check_mpi(MPI_Comm_size(machine, &neighbours));
  std::vector<CoreSupply> all(neighbours);
  check_mpi(MPI_Allgather(&own, sizeof own, MPI_BYTE, all.data(), sizeof own, MPI_BYTE, machine));
  check_mpi(MPI_Comm_free(&machine));

  const auto core_sharers = std::ranges::count_if(all, [&](CoreSupply other) {
    CPU_AND(&other.cores, &other.cores, &own.cores);
    return CPU_COUNT(&other.cores) > 0;
  });
  const auto quota_sharers = std::ranges::count(all, own.quota_group, &CoreSupply::quota_group);
  int share = share_among(std::max(1, static_cast<int>(core_sharers)), static_cast<int>(quota_sharers));
  check_mpi(MPI_Allreduce(MPI_IN_PLACE, &share, 1, MPI_INT, MPI_MIN, world->handle()));
  return share;
}

}  // namespace cnc
