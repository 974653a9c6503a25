#pragma once

#include <nef/simulation.hpp>

namespace nef {

/// Throws ModelError if the memory estimate of `graph` exceeds the available memory. The diagnostic
/// names the object with the maximum estimate.
void require_memory(const Graph& graph, Precision precision);

} // namespace nef
