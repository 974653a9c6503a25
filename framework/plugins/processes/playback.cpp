#include "framework/plugins/processes/seed.hpp"
#include <nef/recording_process.hpp>

#include <nef/error.hpp>
#include <nef/parts/processes.hpp>

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

// PresentInput is a Playback that loops.
namespace nef {
namespace {

/// The fraction of a sample period by which each sample starts early, so that rounding error cannot
/// delay the sample by one step.
constexpr double sample_index_tolerance = 1e-7;

class PlaybackRunner : public ProcessRunner {
public:
  PlaybackRunner(const Playback& playback, ConstRows samples, double dt)
      : samples_(samples), zero_sample_(samples.cols),
        samples_per_step_(dt / playback.sample_period.value_or(dt)),
        is_linear_(playback.interpolation == "linear"), loops_(playback.at_end == "loop"),
        holds_(playback.at_end == "hold") {}

  void run(const ProcessSteps& steps) override {
    for (Index row = 0; row < steps.output.rows; ++row) {
      const double position = (steps.first_step + row - 1) * samples_per_step_;
      const double index = std::floor(position + sample_index_tolerance);
      if (is_linear_) {
        std::ranges::transform(get_sample(index), get_sample(index + 1), steps.output[row].begin(),
                               [fraction = position - index](double from, double to) {
                                 return from + fraction * (to - from);
                               });
      } else {
        std::ranges::copy(get_sample(index), steps.output[row].begin());
      }
    }
  }

private:
  std::span<const double> get_sample(double index) const {
    if (index < samples_.rows) {
      return samples_[static_cast<Index>(index)];
    }
    if (loops_) {
      return samples_[static_cast<Index>(std::fmod(index, samples_.rows))];
    }
    return holds_ ? samples_[samples_.rows - 1] : zero_sample_;
  }

  ConstRows samples_;
  std::vector<double> zero_sample_;
  double samples_per_step_;
  bool is_linear_;
  bool loops_;
  bool holds_;
};

class PlaybackModel : public RecordingModel {
public:
  PlaybackModel(Playback playback, const char* period_key)
      : playback_(std::move(playback)), period_key_(period_key) {}

  std::optional<Index> size_out(Index /*size_in*/) const override { return get_recording(0).cols; }

  void check(double dt) const override {
    constexpr double max_samples_per_step = 1e9;
    if (dt / playback_.sample_period.value_or(dt) > max_samples_per_step) {
      throw ModelError(ErrorCode::invalid_value,
                       fmt::format("{} must be at least {:g} s at dt = {}, not {}", period_key_,
                                   dt / max_samples_per_step, dt, *playback_.sample_period),
                       period_key_);
    }
  }

  std::unique_ptr<ProcessRunner> start(const ProcessContext& context) const override {
    check(context.dt);
    return std::make_unique<PlaybackRunner>(playback_, get_recording(context.trial), context.dt);
  }

  RecordingInfo get_info(double dt) const override {
    const Index sample_count = get_recording(0).rows;
    const double steps_per_sample = playback_.sample_period.value_or(dt) / dt;
    return {.recording_count = playback_.data.rank() == 3 ? playback_.data.rows() : 1,
            .step_count = std::ceil((static_cast<double>(sample_count) - sample_index_tolerance) *
                                    steps_per_sample),
            .loops = playback_.at_end == "loop",
            .holds_last_sample = playback_.at_end == "hold" && sample_count > 1};
  }

  ConstRows get_recording(Index trial) const override {
    const Array& data = playback_.data;
    if (data.rank() < 3) {
      return data.matrix();
    }
    const Index sample_size = data.shape()[2];
    return {data.matrix()[trial % data.rows()].data(), data.shape()[1], sample_size, sample_size};
  }

private:
  Playback playback_;
  const char* period_key_;
};

} // namespace

void Playback::declare(Parameters& parameters) {
  parameters.add("data", data, "A samples x values array, or a trials x samples x values data set.")
      .required();
  parameters
      .add("sample_period", sample_period,
           "The time between samples, in seconds. Defaults to one step.")
      .above(0);
  parameters
      .add("interpolation", interpolation,
           "The interpolation method. zero holds each sample; linear interpolates between samples.")
      .one_of({"zero", "linear"});
  parameters
      .add("at_end", at_end,
           "The behavior after the last sample: hold its value, loop, or output zero.")
      .one_of({"hold", "loop", "zero"});
  declare_unused_seed(parameters, seed);
}

std::shared_ptr<const ProcessModel> Playback::make() const {
  if (data.size() == 0 || data.rank() == 0 || data.rank() > 3) {
    throw ModelError(ErrorCode::shape_mismatch,
                     fmt::format("data must be a non-empty list of samples, samples x values array "
                                 "or trials x samples x values array, not {}",
                                 format_shape(data.shape())),
                     "data");
  }
  return std::make_shared<PlaybackModel>(*this, "sample_period");
}

void PresentInput::declare(Parameters& parameters) {
  parameters
      .add("inputs", inputs, "The items to present, along the first axis. Each item is flattened.")
      .required();
  parameters.add("presentation_time", presentation_time, "The duration of each item, in seconds.")
      .required()
      .above(0);
  declare_unused_seed(parameters, seed);
}

std::shared_ptr<const ProcessModel> PresentInput::make() const {
  if (inputs.size() == 0 || inputs.rank() == 0) {
    throw ModelError(ErrorCode::shape_mismatch,
                     fmt::format("inputs must be a list of one or more items, not {}",
                                 format_shape(inputs.shape())),
                     "inputs");
  }
  return std::make_shared<PlaybackModel>(
      Playback{.data = inputs.reshape({inputs.rows(), inputs.cols()}),
               .sample_period = presentation_time,
               .at_end = "loop"},
      "presentation_time");
}

} // namespace nef
