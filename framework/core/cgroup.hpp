#pragma once

#include <nef/array.hpp>

#include <filesystem>

namespace nef {

/// The paths at which the kernel describes the control groups (v1 or v2) of a process. Containers
/// and cluster schedulers set limits on them, and the limits of a group's ancestors apply too.
struct CgroupPaths {
  std::filesystem::path membership_file = "/proc/self/cgroup";
  std::filesystem::path mount_directory = "/sys/fs/cgroup";
};

/// Returns the lowest memory limit, in bytes, or infinity if there is none.
double read_cgroup_memory_limit(const CgroupPaths& paths = {});

/// Returns the minimum of `processor_count` and the lowest CPU quota, rounded up to an integer.
Index clamp_to_cgroup_cpu_quota(Index processor_count, const CgroupPaths& paths = {});

} // namespace nef
