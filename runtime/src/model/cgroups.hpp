// The limits that this process's control groups, and all those above them, put on it.
#pragma once

#include <filesystem>
#include <limits>

namespace cnc {

struct CgroupLimits {
  static constexpr double none = std::numeric_limits<double>::infinity();

  double cores = none;                // Processor time for each second.
  std::filesystem::path quota_group;  // Whose processes share those.
  double memory = none;               // These three are bytes.
  double swap = none;
  double memory_and_swap = none;
};

// Of either version. `root` holds proc/ and the mount points. What cannot be read sets no limit.
CgroupLimits read_cgroup_limits(const std::filesystem::path& root = "/");

}  // namespace cnc
