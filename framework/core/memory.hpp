#pragma once

#include <optional>
#include <string>

namespace nef {

/// Returns the memory limit of this process, in bytes: the minimum of the physical memory, the
/// address space limit and the control group limit.
double get_available_memory();

/// Returns an error clause such as "needs about 3 GB of memory, but only 2 GB is available" if
/// `bytes` exceeds the available memory, and otherwise nullopt.
std::optional<std::string> check_available_memory(double bytes);

/// Formats `bytes` with a decimal unit, such as "1.5 MB".
std::string format_bytes(double bytes);

} // namespace nef
