#include "model/cgroups.hpp"

#include <algorithm>
#include <cstdlib>
#include <fstream>
#include <map>
#include <sstream>
#include <string>
#include <vector>

namespace cnc {
namespace {

namespace fs = std::filesystem;

std::vector<std::string> fields_of(const std::string& text, char separator) {
  std::vector<std::string> fields;
  std::istringstream stream(text);
  for (std::string field; std::getline(stream, field, separator);) fields.push_back(field);
  return fields;
}

// By controller. Version 2 has one group for all, under the empty name.
std::map<std::string, fs::path> own_groups(const fs::path& root) {
  std::map<std::string, fs::path> groups;
  std::ifstream file(root / "proc/self/cgroup");
  for (std::string number, controllers, path;
       std::getline(file, number, ':') && std::getline(file, controllers, ':') && std::getline(file, path);) {
    for (const std::string& controller : fields_of(controllers + ',', ',')) groups[controller] = path;
  }
  return groups;
}

// The table of mounts writes a space as \040.
fs::path mount_path(std::string text) {
  for (std::size_t at = text.find('\\'); at != std::string::npos; at = text.find('\\', at + 1))
    text.replace(at, 4, 1, static_cast<char>(std::strtol(text.substr(at + 1, 3).c_str(), nullptr, 8)));
  return text;
}

void tighten(CgroupLimits& limits, const fs::path& group) {
  const auto lower = [&](double& limit, const char* file) {
    if (double bytes = 0; std::ifstream(group / file) >> bytes) limit = std::min(limit, bytes);
  };
  lower(limits.memory, "memory.max");
  lower(limits.swap, "memory.swap.max");
  lower(limits.memory, "memory.limit_in_bytes");
  lower(limits.memory_and_swap, "memory.memsw.limit_in_bytes");

  // Version 1 also tells of the groups above that a container does not show.
  std::ifstream statistics(group / "memory.stat");
  std::string name;
  for (double bytes = 0; statistics >> name >> bytes;) {
    if (name == "hierarchical_memory_limit") limits.memory = std::min(limits.memory, bytes);
    if (name == "hierarchical_memsw_limit") limits.memory_and_swap = std::min(limits.memory_and_swap, bytes);
  }

  double quota = 0;
  double period = 0;
  const bool has_quota =
      std::ifstream(group / "cpu.max") >> quota >> period ||
      (std::ifstream(group / "cpu.cfs_quota_us") >> quota && std::ifstream(group / "cpu.cfs_period_us") >> period);
  if (has_quota && quota > 0 && period > 0 && quota / period < limits.cores) {
    limits.cores = quota / period;
    limits.quota_group = group;
  }
}

// A mount shows the group `top` and those below it.
void tighten_along(CgroupLimits& limits, fs::path folder, const fs::path& top, const fs::path& own) {
  const fs::path descent = own.lexically_relative(top);
  if (descent.empty() || *descent.begin() == "..") return;
  tighten(limits, folder);
  if (descent == ".") return;
  for (const fs::path& name : descent) tighten(limits, folder /= name);
}

}  // namespace

CgroupLimits read_cgroup_limits(const fs::path& root) {
  const std::map<std::string, fs::path> groups = own_groups(root);
  CgroupLimits limits;
  std::ifstream mounts(root / "proc/self/mountinfo");
  for (std::string line; std::getline(mounts, line);) {
    // The fourth and fifth fields are what is mounted and where. The last three are its type, source and options.
    const std::vector<std::string> fields = fields_of(line, ' ');
    if (fields.size() < 10 || !fields.end()[-3].starts_with("cgroup")) continue;
    const std::vector<std::string> options = fields_of(fields.back(), ',');
    for (const auto& [controller, own] : groups) {
      const bool mounted = fields.end()[-3] == "cgroup2" ? controller.empty()
                                                         : (controller == "cpu" || controller == "memory") &&
                                                               std::ranges::count(options, controller) > 0;
      if (mounted) tighten_along(limits, root / mount_path(fields[4]).relative_path(), mount_path(fields[3]), own);
    }
  }
  return limits;
}

}  // namespace cnc
