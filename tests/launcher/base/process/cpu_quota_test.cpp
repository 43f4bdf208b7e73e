#include "base/process/cpu_quota.h"

#include <gtest/gtest.h>

#include "support/sandbox.h"

namespace causal::process {
namespace {

class Quota : public ::testing::Test {
 protected:
  void put(const std::string& name, const std::string& content) const {
    std::filesystem::create_directories((box.path() / name).parent_path());
    box.write(name, content);
  }
  CpuQuota on(int processors) const { return CpuQuota(processors, box.path()); }

  testing::Sandbox box;
};

TEST_F(Quota, IsFoundInAContainer) {
  put("proc/self/cgroup", "0::/\n");
  put("sys/fs/cgroup/cpu.max", "150000 100000\n");
  put("sys/fs/cgroup/cpu.stat", "usage_usec 99\nnr_periods 7\nnr_throttled 0\nthrottled_usec 0\n");
  const CpuQuota quota = on(2);
  ASSERT_TRUE(quota.exists());
  const std::uint64_t before = quota.throttlings();
  put("sys/fs/cgroup/cpu.stat", "usage_usec 999\nnr_periods 8\nnr_throttled 0\nthrottled_usec 0\n");
  EXPECT_EQ(quota.throttlings(), before);
  put("sys/fs/cgroup/cpu.stat", "usage_usec 999\nnr_periods 9\nnr_throttled 1\nthrottled_usec 40\n");
  EXPECT_GT(quota.throttlings(), before);
}

TEST_F(Quota, IsFoundInAGroupAbove) {
  put("proc/self/cgroup", "0::/pods/pod:1/app\n");
  put("sys/fs/cgroup/pods/pod:1/app/cpu.max", "max 100000\n");
  EXPECT_FALSE(on(8).exists());
  put("sys/fs/cgroup/pods/cpu.max", "400000 100000\n");
  EXPECT_TRUE(on(8).exists());
  EXPECT_FALSE(on(4).exists()) << "It cannot be used up.";
}

TEST_F(Quota, IsFoundInVersionOne) {
  put("proc/self/cgroup", "5:cpuset:/other\n4:cpu,cpuacct:/docker/abc\n0::/\n");
  put("sys/fs/cgroup/cpu/cpu.cfs_period_us", "100000\n");
  put("sys/fs/cgroup/cpu/cpu.cfs_quota_us", "-1\n");
  EXPECT_FALSE(on(2).exists());
  put("sys/fs/cgroup/cpu/cpu.cfs_quota_us", "50000\n");
  put("sys/fs/cgroup/cpu/cpu.stat", "nr_periods 9\nnr_throttled 3\nthrottled_time 0\n");
  EXPECT_EQ(on(2).throttlings(), 3);
}

TEST_F(Quota, IsAbsentWithoutControlGroups) { EXPECT_FALSE(on(2).exists()); }

}  // namespace
}  // namespace causal::process
