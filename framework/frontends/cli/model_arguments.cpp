#include "framework/frontends/cli/model_arguments.hpp"

#include "framework/frontends/cli/console.hpp"
#include "framework/frontends/cli/probe_sink.hpp"
#include "framework/io/model/referenced_files.hpp"
#include "framework/io/model/source_text.hpp"
#include "framework/runtime/checkpoint.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace nef::cli {

ReadOptions make_read_options(const ModelArguments& arguments) {
  ReadOptions options{.seed = arguments.seed};
  for (const std::string& assignment : arguments.assignments) {
    const std::size_t equals_offset = assignment.find('=');
    if (equals_offset == std::string::npos || equals_offset == 0 ||
        equals_offset + 1 == assignment.size()) {
      throw ModelError(
          ErrorCode::syntax,
          fmt::format("--set expects NAME=VALUE, such as n=500, not '{}'", assignment));
    }
    const std::string name = assignment.substr(0, equals_offset);
    std::erase_if(options.params, [&](const auto& param) { return param.first == name; });
    options.params.emplace_back(name, assignment.substr(equals_offset + 1));
  }
  return options;
}

Network load_model(const ModelArguments& arguments, const Catalogue& catalogue,
                   const std::vector<NamedFile>& outputs, const std::filesystem::path& checkpoint) {
  ReferencedFiles referenced_files;
  Network model = parse_model(
      reader::read_bytes(arguments.file), arguments.file, catalogue, make_read_options(arguments),
      referenced_files, checkpoint.empty() ? std::nullopt : Checkpoint::get_array_seed(checkpoint));
  std::vector<NamedFile> inputs;
  for (const std::filesystem::path& path : referenced_files) {
    inputs.push_back({"an input file of the model", path});
  }
  for (const NamedFile& output : outputs) {
    reject_overwrite(output, inputs);
  }
  return model;
}

Simulation make_checked_simulation(const Network& model, const SimulatorOptions& options) {
  check_probe_names(*model.graph());
  return Simulation(model, options);
}

std::string describe_size(const Graph& graph) {
  return fmt::format("{} in {}, {}, {}, {}", format_count(graph.n_neurons(), "neuron"),
                     format_count(std::ssize(graph.ensembles), "ensemble"),
                     format_count(std::ssize(graph.nodes), "node"),
                     format_count(std::ssize(graph.connections), "connection"),
                     format_count(std::ssize(graph.probes), "probe"));
}

} // namespace nef::cli
