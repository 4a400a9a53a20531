// How much of this machine a process may use.
#pragma once

#include <cstddef>

#include "model/cgroups.hpp"

namespace cnc {

// Read once, since a caller may run thousands of graphs.
const CgroupLimits& own_cgroup_limits();

// The most threads that each of `sharers` processes can keep busy under the quota, from 1 to `cores`.
int threads_within_quota(int cores, const CgroupLimits& limits, int sharers);

// The bytes of a machine's memory and swap that the limits leave.
double memory_within(const CgroupLimits& limits, double memory, double swap);

// The most memory that this process could ever have.
std::size_t memory_limit();

// What `ulimit -v` and `ulimit -d` allow, which counts pages that are mapped and never touched. May be infinite.
double mapping_limit();

// The memory that this process holds now, apart from pages of files.
std::size_t resident_bytes();

std::size_t page_bytes();

}  // namespace cnc
