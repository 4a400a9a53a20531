#include "model/resources.hpp"

#include <sys/resource.h>
#include <sys/sysinfo.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <fstream>

namespace cnc {

const CgroupLimits& own_cgroup_limits() {
  static const CgroupLimits limits = read_cgroup_limits();
  return limits;
}

int threads_within_quota(int cores, const CgroupLimits& limits, int sharers) {
  return std::max(1, static_cast<int>(std::min<double>(cores, std::ceil(limits.cores) / sharers)));
}

double memory_within(const CgroupLimits& limits, double memory, double swap) {
  return std::min(std::min(memory, limits.memory) + std::min(swap, limits.swap), limits.memory_and_swap);
}

std::size_t memory_limit() {
  struct sysinfo machine{};
  sysinfo(&machine);
  const auto bytes = [&](auto units) { return static_cast<double>(units) * machine.mem_unit; };
  return static_cast<std::size_t>(
      std::min(memory_within(own_cgroup_limits(), bytes(machine.totalram), bytes(machine.totalswap)), mapping_limit()));
}

double mapping_limit() {
  double least = CgroupLimits::none;
  for (const auto resource : {RLIMIT_AS, RLIMIT_DATA}) {
    if (rlimit limit{}; getrlimit(resource, &limit) == 0 && limit.rlim_cur != RLIM_INFINITY)
      least = std::min(least, static_cast<double>(limit.rlim_cur));
  }
  return least;
}

std::size_t resident_bytes() {
  std::size_t mapped = 0;
  std::size_t resident = 0;
  std::size_t of_files = 0;
  std::ifstream("/proc/self/statm") >> mapped >> resident >> of_files;
  return (resident - of_files) * page_bytes();
}

std::size_t page_bytes() {
  static const auto bytes = static_cast<std::size_t>(sysconf(_SC_PAGESIZE));
  return bytes;
}

}  // namespace cnc
