#pragma once

#include <nef/simulation.hpp>

#include <cstdint>
#include <filesystem>
#include <map>
#include <memory>
#include <vector>

namespace nef::cli {

/// A probe whose samples are recorded.
struct RecordedProbe {
  Probe handle{};
  const ProbeData* data = nullptr;
  Index sample_size = 0; ///< Values in one sample.
};

std::vector<RecordedProbe> get_recorded_probes(const Simulation& simulation);
/// Returns the mean number of values recorded per step, summed over all probes.
double count_recorded_values_per_step(const Graph& graph);

/// Throws ModelError if a probe's name is reserved for sample times in the output.
void check_probe_names(const Graph& graph);

/// A consumer of probe samples during a run. Methods throw FileError if a write fails.
class ProbeSink {
public:
  virtual ~ProbeSink() = default;

  /// Processes the samples that `simulation` has recorded since its probes were last cleared.
  virtual void consume_samples(const Simulation& simulation) = 0;
  /// Completes the output. An existing file at the output path is unchanged until then.
  virtual void finish() = 0;
};

class SampleSchedule;

/// A sink that writes every sample, and so can continue a file that it wrote before.
class OutputSink : public ProbeSink {
public:
  /// Copies the samples of `file` up to the checkpoint's step. Must precede `consume_samples`.
  /// Returns the file's last step, or 0 if it has no samples or is a previous result of the same
  /// checkpoint. Throws ModelError if `file` cannot be continued.
  virtual Index copy_samples(const std::filesystem::path& file, const SampleSchedule& schedule) = 0;
  /// Computes a digest of each probe's last sample, which identifies the run in any file format.
  std::uint64_t compute_digest() const;

protected:
  /// Stores the last row of `samples`, if any, for the digest.
  void set_last_sample(std::size_t probe_index, ConstRows samples);

private:
  std::map<std::size_t, std::vector<double>> last_samples_;
};

/// Creates a sink that writes a row for each step on which any probe sampled, with empty cells for
/// the other probes. A `file` of "-" is standard output.
std::unique_ptr<OutputSink> make_csv_sink(const std::filesystem::path& file,
                                          const Simulation& simulation);
/// Creates a sink that writes `t`, an array per probe, and `NAME.t` per probe with `sample_every`.
std::unique_ptr<OutputSink> make_npz_sink(const std::filesystem::path& file,
                                          const Simulation& simulation);
/// Creates a sink that prints each probe's range, mean and last value.
std::unique_ptr<ProbeSink> make_summary_sink(const Simulation& simulation);

} // namespace nef::cli
