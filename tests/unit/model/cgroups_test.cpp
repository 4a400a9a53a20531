#include "model/cgroups.hpp"

#include "model/resources.hpp"
#include "support/test_folder.hpp"

namespace cnc {
namespace {

class Cgroups : public testing::Test {
 protected:
  [[nodiscard]] CgroupLimits read(const std::string& groups, const std::string& mounts) const {
    root.write("proc/self/cgroup", groups);
    root.write("proc/self/mountinfo", "22 1 8:1 / / rw shared:1 - ext4 /dev/sda1 rw\n" + mounts);
    return read_cgroup_limits(root.path());
  }

  cncc::test::TestFolder root;
};

TEST_F(Cgroups, Version2TakesTheLeastOfEveryGroupAbove) {
  root.write("cg/job/memory.max", "4000\n");
  root.write("cg/job/cpu.max", "250000 100000\n");
  root.write("cg/job/step:0/memory.max", "9000\n");
  root.write("cg/job/step:0/memory.swap.max", "0\n");
  root.write("cg/job/step:0/cpu.max", "400000 100000\n");
  root.write("cg/job/step:0/task/memory.max", "max\n");
  root.write("cg/job/step:0/task/cpu.max", "max 100000\n");
  root.write("cg/other/memory.max", "1\n");
  const CgroupLimits limits = read("0::/job/step:0/task\n", "30 22 0:26 / /cg rw shared:4 - cgroup2 cgroup2 rw\n");
  EXPECT_EQ(limits.cores, 2.5);
  EXPECT_EQ(limits.quota_group, root.path() / "cg/job");
  EXPECT_EQ(memory_within(limits, 1e6, 500), 4000);
}

TEST_F(Cgroups, Version1HasAGroupForEachController) {
  root.write("cg/cpu,cpuacct/a/cpu.cfs_quota_us", "50000\n");
  root.write("cg/cpu,cpuacct/a/cpu.cfs_period_us", "100000\n");
  root.write("cg/cpu,cpuacct/a/b/cpu.cfs_quota_us", "-1\n");
  root.write("cg/cpu,cpuacct/a/b/cpu.cfs_period_us", "100000\n");
  root.write("cg/memory/memory.limit_in_bytes", "9223372036854771712\n");
  root.write("cg/memory/a/memory.limit_in_bytes", "1\n");
  root.write("cg/memory/m/memory.limit_in_bytes", "4000\n");
  root.write("cg/memory/m/n/memory.memsw.limit_in_bytes", "4200\n");
  const CgroupLimits limits = read("4:memory:/m/n\n3:cpuset:/\n2:cpu,cpuacct:/a/b\n0::/\n",
                                   "31 22 0:27 / /cg/cpu,cpuacct rw - cgroup cgroup rw,cpu,cpuacct\n"
                                   "32 22 0:28 / /cg/memory rw - cgroup cgroup rw,memory\n"
                                   "33 22 0:29 / /cg/unified rw - cgroup2 cgroup2 rw\n");
  EXPECT_EQ(limits.cores, 0.5);
  EXPECT_EQ(memory_within(limits, 1e6, 0), 4000);
  EXPECT_EQ(memory_within(limits, 1e6, 500), 4200);
}

TEST_F(Cgroups, AContainerMountsOnlyItsOwnGroup) {
  root.write("c g/memory.limit_in_bytes", "4000\n");
  const std::string mount = "32 22 0:28 /pod/box /c\\040g ro - cgroup cgroup rw,memory\n";
  EXPECT_EQ(read("4:memory:/pod/box\n", mount).memory, 4000);
  EXPECT_EQ(read("4:memory:/elsewhere\n", mount).memory, CgroupLimits::none);
  root.write("c g/memory.stat", "cache 7\nhierarchical_memory_limit 3000\n");
  EXPECT_EQ(read("4:memory:/pod/box\n", mount).memory, 3000);
}

TEST_F(Cgroups, WithoutThemTheMachineIsTheLimit) {
  const CgroupLimits limits = read_cgroup_limits(root.path());
  EXPECT_EQ(memory_within(limits, 1000, 500), 1500);
  EXPECT_EQ(threads_within_quota(64, limits, 4), 64);
}

TEST(Quota, IsRoundedUpAndDivided) {
  EXPECT_EQ(threads_within_quota(64, {.cores = 2.5}, 1), 3);
  EXPECT_EQ(threads_within_quota(64, {.cores = 8}, 3), 2);
  EXPECT_EQ(threads_within_quota(64, {.cores = 0.1}, 2), 1);
  EXPECT_EQ(threads_within_quota(4, {.cores = 16}, 1), 4);
}

}  // namespace
}  // namespace cnc
