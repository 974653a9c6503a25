#include "framework/core/cgroup.hpp"

#include <algorithm>
#include <cmath>
#include <fstream>
#include <limits>
#include <string>

namespace nef {
namespace {

constexpr double no_cgroup_limit = std::numeric_limits<double>::infinity();

/// Reads the limit of the control group at `directory`.
using CgroupReader = double (*)(const std::filesystem::path& directory, bool is_v2);

/// Returns the minimum of `read_limit` over the process's groups for `controller` and their
/// ancestors.
double read_min_cgroup_limit(const CgroupPaths& paths, const std::string& controller,
                             CgroupReader read_limit) {
  double limit = no_cgroup_limit;
  std::ifstream lines(paths.membership_file);
  std::string hierarchy_id;
  std::string controllers;
  std::string group;
  while (std::getline(lines, hierarchy_id, ':') && std::getline(lines, controllers, ':') &&
         std::getline(lines, group)) {
    const bool is_v2 = controllers.empty();
    if (!is_v2 && !("," + controllers + ",").contains("," + controller + ",")) {
      continue;
    }
    // A v1 mount of several controllers, such as cpu,cpuacct, has a symbolic link for each.
    std::filesystem::path directory = paths.mount_directory / (is_v2 ? "" : controller);
    limit = std::min(limit, read_limit(directory, is_v2));
    for (const std::filesystem::path& component : std::filesystem::path(group).relative_path()) {
      directory /= component;
      limit = std::min(limit, read_limit(directory, is_v2));
    }
  }
  return limit;
}

/// Returns the group's memory limit, in bytes. A missing file or "max" means no limit.
double read_memory_bytes(const std::filesystem::path& directory, bool is_v2) {
  std::ifstream file(directory / (is_v2 ? "memory.max" : "memory.limit_in_bytes"));
  double bytes = 0;
  return file >> bytes ? bytes : no_cgroup_limit;
}

/// Returns the group's CPU quota, in processors. A missing file, "max" (v2) or -1 (v1) means no
/// quota.
double read_cpu_quota(const std::filesystem::path& directory, bool is_v2) {
  double quota_us = 0;
  double period_us = 0;
  if (is_v2) {
    std::ifstream(directory / "cpu.max") >> quota_us >> period_us;
  } else {
    std::ifstream(directory / "cpu.cfs_quota_us") >> quota_us;
    std::ifstream(directory / "cpu.cfs_period_us") >> period_us;
  }
  return quota_us > 0 && period_us > 0 ? quota_us / period_us : no_cgroup_limit;
}

} // namespace

double read_cgroup_memory_limit(const CgroupPaths& paths) {
  return read_min_cgroup_limit(paths, "memory", read_memory_bytes);
}

Index clamp_to_cgroup_cpu_quota(Index processor_count, const CgroupPaths& paths) {
  const double quota = std::ceil(read_min_cgroup_limit(paths, "cpu", read_cpu_quota));
  return static_cast<Index>(std::min(static_cast<double>(processor_count), quota));
}

} // namespace nef
