// Each subdirectory of tests/parity contains a deterministic model and Nengo's probe data for it.
#include <nef/array_file.hpp>
#include <nef/model.hpp>
#include <nef/simulation.hpp>

#include <gtest/gtest.h>
#include <hwy/targets.h>

#include <algorithm>
#include <cmath>
#include <limits>

namespace nef {
namespace {

namespace fs = std::filesystem;

constexpr const char* parity_directory = "tests/parity";

/// Lists the source YAML files, so that a source without generated reference data fails its test.
std::vector<std::string> list_case_names() {
  std::vector<std::string> names;
  for (const fs::directory_entry& entry : fs::directory_iterator(parity_directory)) {
    if (entry.path().extension() == ".yaml") {
      names.push_back(entry.path().stem());
    }
  }
  std::sort(names.begin(), names.end());
  return names;
}

/// `max_error` and `rms` are relative to the max absolute expected value, unless that is 0.
struct ErrorMetrics {
  double max_error = 0;
  double rms = 0;
  Index max_error_sample = 0;
};

ErrorMetrics compute_error_metrics(ConstRows actual, const Array& expected) {
  ErrorMetrics result;
  double scale = 0;
  for (Index row = 0; row < actual.rows; ++row) {
    for (Index col = 0; col < actual.cols; ++col) {
      const double error = std::abs(actual(row, col) - expected(row, col));
      scale = std::max(scale, std::abs(expected(row, col)));
      result.rms += error * error;
      if (error > result.max_error || std::isnan(error)) {
        result.max_error = error;
        result.max_error_sample = row;
      }
    }
  }
  scale = scale == 0 ? 1 : scale;
  result.max_error /= scale;
  result.rms = std::sqrt(result.rms / static_cast<double>(expected.size())) / scale;
  return result;
}

bool has_spikes(const Graph& graph) {
  return std::any_of(
      graph.ensembles.begin(), graph.ensembles.end(),
      [](const EnsembleData& ensemble) { return ensemble.options.neuron_type->spiking(); });
}

// In single precision, a voltage's error of about 1e-6 moves a threshold crossing by about 1e-4
// steps, so about one spike in 10,000 falls on an adjacent step. That perturbs the postsynaptic
// neurons for one synaptic time constant, but changes no rate. An error of 1% in a time constant
// instead moves every spike, by 0.5 steps for each 100 steps of the run.

/// Compares each neuron's cumulative spike count at each step.
void expect_similar_spikes(ConstRows actual, const Array& expected) {
  double spike_count = 0;
  double displacement = 0; // In steps, summed over spikes.
  for (Index neuron = 0; neuron < actual.cols; ++neuron) {
    double spike_amplitude = std::numeric_limits<double>::infinity();
    for (Index row = 0; row < actual.rows; ++row) {
      for (const double output : {actual(row, neuron), expected(row, neuron)}) {
        spike_amplitude =
            output == 0 ? spike_amplitude : std::min(spike_amplitude, std::abs(output));
      }
    }
    double spike_count_difference = 0;
    for (Index row = 0; row < actual.rows; ++row) {
      spike_count += std::abs(expected(row, neuron)) / spike_amplitude;
      spike_count_difference += std::round(actual(row, neuron) / spike_amplitude) -
                                std::round(expected(row, neuron) / spike_amplitude);
      ASSERT_LE(std::abs(spike_count_difference), 1) << "neuron " << neuron << ", sample " << row;
      displacement += std::abs(spike_count_difference);
    }
  }
  EXPECT_LE(displacement, 1 + 0.05 * spike_count);
}

/// Compares values through a lowpass filter of 10 samples. A spike that is a step late, and is as
/// large as any value, causes an error of 10% on one sample: an RMS error of 1% over 100 samples.
void expect_similar_values(ConstRows actual, const Array& expected) {
  Array smoothed = expected;
  const Rows values = smoothed.edit_matrix();
  for (Index col = 0; col < actual.cols; ++col) {
    double error = 0;
    for (Index row = 0; row < actual.rows; ++row) {
      error += 0.1 * (actual(row, col) - expected(row, col) - error);
      values(row, col) += error;
    }
  }
  EXPECT_LE(compute_error_metrics(smoothed.matrix(), expected).rms, 0.01);
}

bool records_every_spike(const Graph& graph, const ProbeData& probe) {
  return probe.target.kind == Kind::neurons && probe.options.attr == "output" &&
         graph.ensembles[probe.target.id].options.neuron_type->spiking() &&
         !probe.options.synapse && !probe.options.sample_every;
}

class ParityTest : public testing::TestWithParam<std::string> {
protected:
  void TearDown() override { hwy::SetSupportedTargetsForTest(0); }

  /// A shifted spike causes an error as large as the probe's max value, so in double precision
  /// this also requires identical spike times.
  void compare_all_probes(Precision precision) const {
    Simulation simulation(model_, {.precision = precision});
    simulation.run(simulation.graph().settings.time);
    ASSERT_FALSE(simulation.graph().probes.empty());
    for (Index id = 0; id < std::ssize(simulation.graph().probes); ++id) {
      compare_probe(simulation, id, precision);
    }
  }

  const Model model_ = Model::load(fs::path(parity_directory) / GetParam() / "model.yaml");

private:
  void compare_probe(const Simulation& simulation, Index id, Precision precision) const {
    const ProbeData& probe = simulation.graph().probes[id];
    SCOPED_TRACE("probe " + probe.path);
    const Array& times = expected_.at(probe.options.sample_every ? probe.path + ".t" : "t");
    const std::span<const double> actual_times = simulation.sample_times(simulation.probe(id));
    ASSERT_EQ(std::ssize(actual_times), times.size());
    EXPECT_LE(compute_error_metrics({actual_times.data(), times.size(), 1, 1}, times).max_error,
              1e-15);

    const Array& expected = expected_.at(probe.path);
    const ConstRows actual = simulation.samples(simulation.probe(id));
    Shape shape = probe.shape;
    shape.insert(shape.begin(), actual.rows);
    ASSERT_EQ(shape, expected.shape());
    const ErrorMetrics metrics = compute_error_metrics(actual, expected);
    if (precision == Precision::full) {
      EXPECT_LE(metrics.max_error, 1e-8) << "at t = " << times[metrics.max_error_sample];
    } else if (records_every_spike(simulation.graph(), probe)) {
      expect_similar_spikes(actual, expected);
    } else if (has_spikes(simulation.graph())) {
      expect_similar_values(actual, expected);
    } else {
      EXPECT_LE(metrics.rms, 1e-5) << "max error at t = " << times[metrics.max_error_sample];
    }
  }

  const NamedArrays expected_ = read_npz(fs::path(parity_directory) / GetParam() / "expected.npz");
};

TEST_P(ParityTest, MatchesNengoOnEveryInstructionSet) {
  for (const std::int64_t target : hwy::SupportedAndGeneratedTargets()) {
    SCOPED_TRACE(hwy::TargetName(target));
    hwy::SetSupportedTargetsForTest(target);
    compare_all_probes(Precision::full);
    compare_all_probes(Precision::single);
    if (HasFailure()) {
      return;
    }
  }
}

INSTANTIATE_TEST_SUITE_P(Pinned, ParityTest, testing::ValuesIn(list_case_names()),
                         [](const testing::TestParamInfo<std::string>& param) {
                           std::string name = param.param;
                           std::replace(name.begin(), name.end(), '-', '_');
                           return name;
                         });

} // namespace
} // namespace nef
