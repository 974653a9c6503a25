#pragma once

#include <nef/simulation.hpp>

#include <vector>

// Warnings about common modeling errors. Each function reports the most severe few objects, and a
// count of the rest.
namespace nef::cli {

std::vector<Diagnostic> collect_decoding_warnings(const BuiltModel& model, ThreadPool& pool);
std::vector<Diagnostic> collect_radius_warnings(const Simulation& simulation);
/// Warns about the ensembles that still have neurons under `--neurons direct`.
std::vector<Diagnostic> collect_direct_mode_warnings(const Graph& graph);

} // namespace nef::cli
