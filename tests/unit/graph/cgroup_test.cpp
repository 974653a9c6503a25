#include "framework/core/cgroup.hpp"
#include "tests/support/command.hpp"

#include <gtest/gtest.h>

#include <filesystem>
#include <limits>
#include <string>

namespace nef::test {
namespace {

class CgroupTest : public testing::Test {
protected:
  void write_file(const std::string& name, const std::string& text) const {
    std::filesystem::create_directories(workspace_.get_path(name).parent_path());
    workspace_.write(name, text);
  }

  CgroupPaths write_membership(const std::string& membership) const {
    write_file("cgroup", membership);
    return {.membership_file = workspace_.get_path("cgroup"),
            .mount_directory = workspace_.get_path()};
  }

  Index count_processors(const std::string& membership) const {
    return clamp_to_cgroup_cpu_quota(64, write_membership(membership));
  }

private:
  Workspace workspace_;
};

TEST_F(CgroupTest, UsesLowestMemoryLimitOfAncestors) {
  write_file("job/memory.max", "3000\n");
  write_file("job/step/memory.max", "max\n");
  write_file("memory/old/memory.limit_in_bytes", "2000\n");
  EXPECT_EQ(read_cgroup_memory_limit(write_membership("0::/job/step\n")), 3000);
  EXPECT_EQ(read_cgroup_memory_limit(write_membership("5:cpu,cpuacct:/job\n4:memory:/old\n0::/\n")),
            2000);
  EXPECT_EQ(read_cgroup_memory_limit(write_membership("0::/missing\n")),
            std::numeric_limits<double>::infinity());
}

TEST_F(CgroupTest, UsesLowestV2CpuQuotaRoundedUp) {
  write_file("pod/cpu.max", "250000 100000\n");
  write_file("pod/unlimited/cpu.max", "max 100000\n");
  write_file("pod/higher/cpu.max", "800000 100000\n");
  write_file("pod/higher/lower/cpu.max", "10000 50000\n");
  write_file("large/cpu.max", "12800000 100000\n");
  EXPECT_EQ(count_processors("0::/pod/unlimited\n"), 3);
  EXPECT_EQ(count_processors("0::/pod/higher\n"), 3);
  EXPECT_EQ(count_processors("0::/pod/higher/lower\n"), 1);
  EXPECT_EQ(count_processors("0::/large\n"), 64);
  EXPECT_EQ(count_processors("0::/\n"), 64);
}

TEST_F(CgroupTest, UsesLowestV1CpuQuota) {
  write_file("cpu/job/cpu.cfs_quota_us", "200000\n");
  write_file("cpu/job/cpu.cfs_period_us", "50000\n");
  write_file("cpu/job/step/cpu.cfs_quota_us", "-1\n");
  write_file("cpu/job/step/cpu.cfs_period_us", "100000\n");
  EXPECT_EQ(count_processors("3:cpu,cpuacct:/job/step\n0::/\n"), 4);
  EXPECT_EQ(count_processors("3:cpuacct,cpu:/job\n"), 4);
  EXPECT_EQ(count_processors("3:cpuset:/job\n2:cpuacct:/job\n1:cpu:/\n"), 64);
}

TEST_F(CgroupTest, ReadsCpuQuotaOfContainerMountedAtRoot) {
  write_file("cpu/cpu.cfs_quota_us", "200000\n");
  write_file("cpu/cpu.cfs_period_us", "100000\n");
  EXPECT_EQ(count_processors("1:cpu:/docker/0123abcd\n"), 2);
}

} // namespace
} // namespace nef::test
