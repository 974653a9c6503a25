#include "framework/frontends/cli/probe_sink.hpp"

#include "framework/core/digest.hpp"

#include <algorithm>

namespace nef::cli {
namespace {

bool is_recorded(const ProbeData& probe) { return probe.options.record.value_or(true); }

} // namespace

std::vector<RecordedProbe> get_recorded_probes(const Simulation& simulation) {
  std::vector<RecordedProbe> recorded;
  const std::vector<ProbeData>& probes = simulation.graph().probes;
  for (Index id = 0; id < std::ssize(probes); ++id) {
    const ProbeData& probe = probes[id];
    if (is_recorded(probe)) {
      recorded.push_back({simulation.probe(id), &probe, count_elements(probe.shape)});
    }
  }
  return recorded;
}

void check_probe_names(const Graph& graph) {
  const auto reject_reserved_name = [&](const std::string& name) {
    const auto found = graph.probe_ids.find(name);
    if (found != graph.probe_ids.end()) {
      throw ModelError(graph.probes[found->second].make_diagnostic(
          ErrorCode::duplicate_name,
          "the name '" + name + "' is reserved for sample times in the output; rename the probe"));
    }
  };
  reject_reserved_name("t");
  for (const ProbeData& probe : graph.probes) {
    if (probe.options.sample_every) {
      reject_reserved_name(probe.path + ".t");
    }
  }
}

double count_recorded_values_per_step(const Graph& graph) {
  const double dt = graph.settings.dt;
  double value_count = 0;
  for (const ProbeData& probe : graph.probes) {
    if (is_recorded(probe)) {
      const double period = std::max(probe.options.sample_every.value_or(dt), dt);
      value_count += static_cast<double>(count_elements(probe.shape)) * dt / period;
    }
  }
  return value_count;
}

std::uint64_t OutputSink::compute_digest() const {
  Digest digest;
  for (auto [probe_index, sample] : last_samples_) {
    std::ranges::replace(sample, 0.0, 0.0); // CSV writes -0 as 0.
    digest.add(Array::from({std::ssize(sample)}, sample));
  }
  return digest.get_checksum();
}

void OutputSink::set_last_sample(std::size_t probe_index, ConstRows samples) {
  if (samples.rows > 0) {
    last_samples_[probe_index].assign_range(samples[samples.rows - 1]);
  }
}

} // namespace nef::cli
