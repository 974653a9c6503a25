#pragma once

#include <nef/built_model.hpp>

#include <vector>

namespace nef::test {

/// Returns each probe's samples, from an interpreter that shares no code with the planner or
/// engine. Supports rate neurons, default LIF with explicit initial voltages, Lowpass, Alpha and
/// PES. For every connection without a synapse, pre must precede post in `topological_order`.
std::vector<Array> run_reference(const BuiltModel& model,
                                 const std::vector<Endpoint>& topological_order, Index step_count);

} // namespace nef::test
