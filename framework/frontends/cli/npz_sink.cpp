#include "framework/expression/excerpt.hpp"
#include "framework/frontends/cli/probe_sink.hpp"
#include "framework/frontends/cli/sample_schedule.hpp"
#include "framework/io/arrays/npz_reader.hpp"
#include "framework/io/arrays/npz_writer.hpp"

#include <fmt/core.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <optional>
#include <set>
#include <string>

namespace nef::cli {
namespace {

ConstRows to_column_view(std::span<const double> values) {
  return {values.data(), std::ssize(values), 1, 1};
}

void check_array_shape(const NpzReader& archive, const std::string& name, const Shape& expected) {
  const Shape shape = archive.read_shape(name);
  if (shape != expected) {
    throw ModelError(
        ErrorCode::checkpoint_mismatch,
        fmt::format("array '{}' has shape {}, expected {} for the probe's size and sample_every",
                    make_excerpt(name), shape, expected));
  }
}

class NpzSink : public OutputSink {
public:
  NpzSink(const std::filesystem::path& file, const Simulation& simulation)
      : writer_(file), step_times_array_(writer_.start_array("t", {})),
        last_step_(simulation.steps()) {
    for (const RecordedProbe& probe : get_recorded_probes(simulation)) {
      const ProbeData& data = *probe.data;
      ProbeStream stream{.probe = probe,
                         .samples_array = writer_.start_array(data.path, data.shape)};
      if (data.options.sample_every) {
        stream.times_array = writer_.start_array(data.path + ".t", {});
      }
      streams_.push_back(stream);
    }
  }

  void consume_samples(const Simulation& simulation) override {
    const Index step_count = simulation.steps();
    const double dt = simulation.dt();
    step_times_.clear();
    while (last_step_ < step_count) {
      step_times_.push_back(static_cast<double>(++last_step_) * dt);
    }
    writer_.append(step_times_array_, to_column_view(step_times_));
    for (std::size_t index = 0; index < streams_.size(); ++index) {
      const ProbeStream& stream = streams_[index];
      append_samples(index, simulation.samples(stream.probe.handle));
      if (stream.times_array) {
        writer_.append(*stream.times_array,
                       to_column_view(simulation.sample_times(stream.probe.handle)));
      }
    }
  }

  Index copy_samples(const std::filesystem::path& file, const SampleSchedule& schedule) override {
    const NpzReader archive(file);
    const StepRange step_range = copy_step_times(archive, schedule);
    if (step_range.last == 0 || schedule.is_previous_result(step_range.first)) {
      return 0;
    }
    if (step_range.last < schedule.get_checkpoint_step()) {
      throw ModelError(ErrorCode::checkpoint_mismatch,
                       fmt::format("the file is missing the samples after t = {:g}",
                                   schedule.get_time(step_range.last)));
    }
    check_array_names(archive);
    for (std::size_t index = 0; index < streams_.size(); ++index) {
      copy_probe(archive, index, step_range, schedule);
    }
    return step_range.last;
  }

  void finish() override { writer_.commit(); }

private:
  /// A probe and the indices of its arrays in `writer_`.
  struct ProbeStream {
    RecordedProbe probe{};
    Index samples_array = 0;
    std::optional<Index> times_array{};
  };

  /// An inclusive range of steps. Both bounds are 0 if it is empty.
  struct StepRange {
    Index first = 0;
    Index last = 0;
  };

  void append_samples(std::size_t probe_index, ConstRows samples) {
    writer_.append(streams_[probe_index].samples_array, samples);
    set_last_sample(probe_index, samples);
  }

  /// Copies array `t` up to the checkpoint's step. Returns the step range of the entire file.
  StepRange copy_step_times(const NpzReader& archive, const SampleSchedule& schedule) {
    if (const Shape shape = archive.read_shape("t"); shape.size() != 1) {
      throw ModelError(ErrorCode::invalid_file,
                       fmt::format("array 't' has shape {}, expected a vector", shape));
    }
    StepRange step_range;
    archive.read_rows("t", [&](ConstRows times) {
      for (Index row = 0; row < times.rows; ++row) {
        const Index step = schedule.get_step(times(row, 0));
        if (step_range.last > 0 && step != step_range.last + 1) {
          throw ModelError(ErrorCode::invalid_file,
                           fmt::format("array 't' has t = {:g}, expected {:g}", times(row, 0),
                                       schedule.get_time(step_range.last + 1)));
        }
        step_range = {step_range.first == 0 ? step : step_range.first, step};
        if (step <= schedule.get_checkpoint_step()) {
          writer_.append(step_times_array_, times.slice_rows(row, 1));
        }
      }
    });
    return step_range;
  }

  /// Throws if the file has an array that this sink does not write.
  void check_array_names(const NpzReader& archive) const {
    std::set<std::string> expected_names{"t"};
    for (const ProbeStream& stream : streams_) {
      expected_names.insert(stream.probe.data->path);
      if (stream.times_array) {
        expected_names.insert(stream.probe.data->path + ".t");
      }
    }
    for (const std::string& name : archive.get_names()) {
      if (!expected_names.contains(name)) {
        throw ModelError(ErrorCode::checkpoint_mismatch,
                         fmt::format("the file has an array '{}' that the model does not record",
                                     make_excerpt(name)));
      }
    }
  }

  void copy_probe(const NpzReader& archive, std::size_t probe_index, StepRange step_range,
                  const SampleSchedule& schedule) {
    const ProbeData& probe = *streams_[probe_index].probe.data;
    const Index sample_count =
        schedule.count_samples(probe_index, step_range.first, step_range.last);
    Shape shape = probe.shape;
    shape.insert(shape.begin(), sample_count);
    check_array_shape(archive, probe.path, shape);
    Index remaining_count =
        schedule.count_samples(probe_index, step_range.first, schedule.get_checkpoint_step());
    archive.read_rows(probe.path, [&](ConstRows samples) {
      samples.rows = std::min(samples.rows, remaining_count);
      remaining_count -= samples.rows;
      append_samples(probe_index, samples);
    });
    if (const std::optional<Index> times_array = streams_[probe_index].times_array) {
      check_array_shape(archive, probe.path + ".t", {sample_count});
      archive.read_rows(probe.path + ".t", [&](ConstRows times) {
        copy_sample_times(times, probe_index, *times_array, schedule);
      });
    }
  }

  void copy_sample_times(ConstRows times, std::size_t probe_index, Index times_array,
                         const SampleSchedule& schedule) {
    for (Index row = 0; row < times.rows; ++row) {
      const Index step = schedule.get_step(times(row, 0));
      if (!schedule.is_due(probe_index, step)) {
        throw ModelError(
            ErrorCode::checkpoint_mismatch,
            fmt::format("t = {:g} does not match the probe's sample_every", times(row, 0)));
      }
      if (step <= schedule.get_checkpoint_step()) {
        writer_.append(times_array, times.slice_rows(row, 1));
      }
    }
  }

  NpzWriter writer_;
  Index step_times_array_;
  Index last_step_;
  std::vector<double> step_times_;
  std::vector<ProbeStream> streams_;
};

} // namespace

std::unique_ptr<OutputSink> make_npz_sink(const std::filesystem::path& file,
                                          const Simulation& simulation) {
  return std::make_unique<NpzSink>(file, simulation);
}

} // namespace nef::cli
