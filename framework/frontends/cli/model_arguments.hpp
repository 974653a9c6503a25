#pragma once

#include "framework/frontends/cli/commands.hpp"
#include "framework/frontends/cli/output_paths.hpp"

#include <nef/model_file.hpp>

namespace nef::cli {

/// Converts `arguments` to reader options. The last assignment to a name takes precedence. Throws
/// ModelError for an assignment that is not NAME=VALUE.
ReadOptions make_read_options(const ModelArguments& arguments);
/// Reads the model file. Throws ModelError if it is invalid, or if one of `outputs` would overwrite
/// a file that it references. If `checkpoint` is not empty, arrays are sampled with its array seed.
Network load_model(const ModelArguments& arguments, const Catalogue& catalogue,
                   const std::vector<NamedFile>& outputs = {},
                   const std::filesystem::path& checkpoint = {});

/// Builds a simulation of `model`. Throws ModelError before building if a probe's name is reserved.
Simulation make_checked_simulation(const Network& model, const SimulatorOptions& options);

/// Returns a text such as "200 neurons in 2 ensembles, 1 node, 2 connections, 1 probe".
std::string describe_size(const Graph& graph);

} // namespace nef::cli
