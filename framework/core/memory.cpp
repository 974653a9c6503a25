#include "framework/core/memory.hpp"

#include "framework/core/cgroup.hpp"

#include <fmt/core.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <array>

namespace nef {

double get_available_memory() {
  rlimit address_space_limit{};
  getrlimit(RLIMIT_AS, &address_space_limit);
  return std::min({static_cast<double>(sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE)),
                   static_cast<double>(address_space_limit.rlim_cur), read_cgroup_memory_limit()});
}

std::optional<std::string> check_available_memory(double bytes) {
  constexpr double min_checked_bytes = 16e6; // Smaller sizes do not justify reading the limits.
  const double available_bytes =
      bytes <= min_checked_bytes ? min_checked_bytes : get_available_memory();
  if (bytes <= available_bytes) {
    return {};
  }
  return fmt::format("needs about {} of memory, but only {} is available", format_bytes(bytes),
                     format_bytes(available_bytes));
}

std::string format_bytes(double bytes) {
  constexpr std::array units{"B", "kB", "MB", "GB", "TB", "PB"};
  std::size_t unit = 0;
  for (; bytes >= 999.5 && unit + 1 < units.size(); ++unit) {
    bytes /= 1000;
  }
  return fmt::format("{:.3g} {}", bytes, units[unit]);
}

} // namespace nef
