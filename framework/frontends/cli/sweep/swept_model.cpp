#include "framework/frontends/cli/sweep/swept_model.hpp"

#include "framework/core/digest.hpp"
#include "framework/core/memory.hpp"
#include "framework/frontends/cli/model_arguments.hpp"
#include "framework/frontends/cli/run_loop.hpp"
#include "framework/frontends/cli/running_statistics.hpp"
#include "framework/io/model/source_text.hpp"

#include <fmt/core.h>

#include <cmath>
#include <fstream>
#include <mutex>
#include <sstream>

namespace nef::cli {
namespace {

namespace fs = std::filesystem;

/// Returns the checksum of the bytes of `stream`, in hexadecimal.
std::string compute_checksum(std::istream&& stream) {
  Digest digest;
  std::vector<char> bytes(1 << 16);
  while (stream.read(bytes.data(), std::ssize(bytes)).gcount() > 0) {
    digest.add(std::string_view(bytes.data(), stream.gcount()));
  }
  return fmt::format("{:016x}", digest.get_checksum());
}

std::string compute_checksum(const fs::path& file) {
  std::error_code ignored_error;
  return fs::is_regular_file(file, ignored_error)
             ? compute_checksum(std::ifstream(file, std::ios::binary))
             : "missing";
}

/// Stores in `record` the statistics of the samples after `settling_time` seconds.
class StatisticsSink : public ProbeSink {
public:
  StatisticsSink(const Simulation& simulation, double settling_time, RunRecord& record)
      : cutoff_time_((static_cast<double>(simulation.convert_to_steps(settling_time)) + 0.5) *
                     simulation.dt()),
        record_(record) {
    for (const RecordedProbe& probe : get_recorded_probes(simulation)) {
      streams_.push_back({.probe = probe});
    }
  }

  void consume_samples(const Simulation& simulation) override {
    for (ProbeStream& stream : streams_) {
      const ConstRows rows = simulation.samples(stream.probe.handle);
      const std::span<const double> times = simulation.sample_times(stream.probe.handle);
      for (Index row = 0; row < rows.rows; ++row) {
        if (times[row] > cutoff_time_) {
          stream.all_samples.add(rows[row]);
        }
      }
      if (rows.rows > 0) {
        stream.last_sample = {};
        stream.last_sample.add(rows[rows.rows - 1]);
      }
    }
  }

  void finish() override {
    for (const auto& [probe, all_samples, last_sample] : streams_) {
      if (!all_samples.empty()) {
        record_.probes.push_back({probe.data->path, all_samples.get_mean(), all_samples.get_rms(),
                                  all_samples.get_min(), all_samples.get_max(),
                                  last_sample.get_mean()});
      }
    }
  }

private:
  struct ProbeStream {
    RecordedProbe probe{};
    RunningStatistics all_samples{};
    RunningStatistics last_sample{};
  };

  double cutoff_time_;
  RunRecord& record_;
  std::vector<ProbeStream> streams_;
};

RunRecord make_failed_record(std::string message) {
  return {.status = RunStatus::failed, .message = std::move(message)};
}

double resolve_run_duration(const SweepOptions& options, const Settings& settings) {
  const double time = options.time.value_or(settings.time);
  if (options.settling_time > 0 &&
      std::nearbyint(options.settling_time / settings.dt) >= std::nearbyint(time / settings.dt)) {
    throw ModelError(
        ErrorCode::conflict,
        fmt::format("--settle must be less than the run's duration of {:g} s, not {:g}", time,
                    options.settling_time));
  }
  return time;
}

RunRecord simulate_run(Simulation& simulation, const SweepOptions& options,
                       const fs::path& probes_path, const StopRequest& stop_request) {
  const Index step_count =
      simulation.convert_to_steps(resolve_run_duration(options, simulation.graph().settings));
  RunRecord record{.status = RunStatus::ok};
  ProbeSinks sinks;
  sinks.push_back(std::make_unique<StatisticsSink>(simulation, options.settling_time, record));
  if (!probes_path.empty()) {
    sinks.push_back(
        (options.format == "npz" ? make_npz_sink : make_csv_sink)(probes_path, simulation));
  }
  const LoopResult result =
      run_loop(simulation, {.step_count = step_count, .show_progress = false}, sinks, stop_request);
  if (result.step_count < step_count && !result.failure) {
    return {};
  }
  for (const auto& sink : sinks) {
    sink->finish();
  }
  if (result.failure) {
    std::rethrow_exception(result.failure);
  }
  return record;
}

/// Aborts the entire sweep, as FileError does. Other errors fail only one run.
class ModelChangedError : public Error {
public:
  explicit ModelChangedError(const fs::path& file)
      : Error(ErrorCode::checkpoint_mismatch,
              "'" + file.string() +
                  "' has changed since the sweep began; restore the file and resume") {}
};

} // namespace

SweptModel::SweptModel(const SweepOptions& options, const Catalogue& catalogue)
    : options_(options), catalogue_(catalogue), grid_(Grid::from_options(options)),
      yaml_(reader::read_bytes(options.model.file)),
      checksum_(compute_checksum(std::istringstream(yaml_))) {}

Network SweptModel::read_model(Index point_index, std::optional<Index> seed,
                               ReferencedFiles& referenced_files) const {
  return parse_model(yaml_, options_.model.file, catalogue_,
                     grid_.make_read_options(point_index, seed), referenced_files);
}

std::string SweptModel::get_checksum_key(const fs::path& file) const {
  const fs::path directory = fs::absolute(options_.model.file).lexically_normal().parent_path();
  return fs::absolute(file).lexically_normal().lexically_proximate(directory).string();
}

SweepMetadata SweptModel::collect_metadata(Index thread_count) const {
  constexpr Index invalid_seed = -1;
  SweepMetadata metadata{.model_checksum = checksum_,
                         .first_seeds = std::vector(grid_.point_count, invalid_seed)};
  ReferencedFiles files;
  std::exception_ptr first_failure;
  std::mutex mutex;
  ThreadPool(thread_count).for_each(grid_.point_count, [&](Index point_index) {
    ReferencedFiles referenced_files;
    double bytes = 0;
    try {
      const std::shared_ptr<const Graph> graph =
          read_model(point_index, options_.model.seed, referenced_files).graph();
      check_probe_names(*graph);
      resolve_run_duration(options_, graph->settings);
      bytes =
          estimate_bytes(with_neuron_mode(*graph, options_.model.neuron_mode), options_.precision);
      metadata.first_seeds[point_index] = graph->settings.seed;
    } catch (const ModelError&) {
      if (point_index == 0) {
        first_failure = std::current_exception();
      }
    }
    const std::scoped_lock lock(mutex);
    files.merge(referenced_files);
    metadata.max_run_bytes =
        std::max(metadata.max_run_bytes, check_available_memory(bytes) ? 0 : bytes);
  });

  std::vector<Index>& seeds = metadata.first_seeds;
  const auto first_valid_seed =
      std::find_if(seeds.begin(), seeds.end(), [](Index seed) { return seed != invalid_seed; });
  if (first_valid_seed == seeds.end()) {
    std::rethrow_exception(first_failure);
  }
  const Index fallback_seed = *first_valid_seed;
  std::replace(seeds.begin(), seeds.end(), invalid_seed, fallback_seed);
  for (const fs::path& file : files) {
    metadata.checksums[get_checksum_key(file)] = compute_checksum(file);
  }
  return metadata;
}

void SweptModel::check_unchanged(const ReferencedFiles& files,
                                 const SweepMetadata& metadata) const {
  if (checksum_ != metadata.model_checksum) {
    throw ModelChangedError(options_.model.file);
  }
  for (const fs::path& file : files) {
    const auto stored_checksum = metadata.checksums.find(get_checksum_key(file));
    if (stored_checksum != metadata.checksums.end() &&
        stored_checksum->second != compute_checksum(file)) {
      throw ModelChangedError(file);
    }
  }
}

Simulation SweptModel::build_simulation(const Job& job, const SweepMetadata& metadata) const {
  ReferencedFiles referenced_files;
  const auto read_verified_model = [&] {
    try {
      Network model = read_model(grid_.get_point_index(job.run_index),
                                 metadata.get_seed(job.run_index, grid_), referenced_files);
      check_unchanged(referenced_files, metadata);
      return model;
    } catch (const ModelError&) {
      // An error caused by a modified file must not be recorded as a failure of this run.
      check_unchanged(referenced_files, metadata);
      throw;
    }
  };
  return make_checked_simulation(read_verified_model(), {.precision = options_.precision,
                                                         .threads = job.thread_count,
                                                         .neurons = options_.model.neuron_mode});
}

RunRecord SweptModel::execute_job(const Job& job, const SweepMetadata& metadata,
                                  const StopRequest& stop_request) const {
  try {
    Simulation simulation = build_simulation(job, metadata);
    return simulate_run(simulation, options_, job.probes_path, stop_request);
  } catch (const ModelChangedError&) {
    throw;
  } catch (const FileError&) {
    throw;
  } catch (const std::bad_alloc&) {
    return make_failed_record("out of memory");
  } catch (const ModelError& error) {
    return make_failed_record(error.faults().front().to_string());
  } catch (const std::exception& error) {
    return make_failed_record(error.what());
  }
}

} // namespace nef::cli
