#pragma once

#include <nef/simulation.hpp>

#include <vector>

namespace nef::test {

/// Returns a copy of the samples of `probe`, one per row.
inline Array copy_probe_samples(const Simulation& simulation, const Probe& probe) {
  const ConstRows rows = simulation.samples(probe);
  return Array::from({rows.rows, rows.cols}, {rows.data, rows.data + rows.rows * rows.cols});
}

/// Returns the samples of every probe, and clears the probes.
inline std::vector<Array> drain_probe_samples(Simulation& simulation) {
  std::vector<Array> probe_samples;
  probe_samples.reserve(simulation.graph().probes.size());
  for (Index id = 0; id < std::ssize(simulation.graph().probes); ++id) {
    probe_samples.push_back(copy_probe_samples(simulation, simulation.probe(id)));
  }
  simulation.clear_probes();
  return probe_samples;
}

} // namespace nef::test
