#pragma once

namespace nef::test {

/// Returns the number of heap allocations by all threads and libraries since process start.
long get_allocation_count();

} // namespace nef::test
