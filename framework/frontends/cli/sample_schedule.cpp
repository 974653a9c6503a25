#include "framework/frontends/cli/sample_schedule.hpp"

#include "framework/frontends/cli/probe_sink.hpp"

#include <nef/error.hpp>

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

namespace nef::cli {

SampleSchedule::SampleSchedule(const Simulation& simulation)
    : dt_(simulation.dt()), checkpoint_step_(simulation.steps()) {
  for (const RecordedProbe& probe : get_recorded_probes(simulation)) {
    samplings_.emplace_back(probe.data->options.sample_every, dt_);
  }
}

Index SampleSchedule::get_step(double time) const {
  constexpr double max_step = 0x1p53;
  const double step = std::round(time / dt_);
  if (!(step >= 1 && step <= max_step) || step * dt_ != time) {
    throw ModelError(ErrorCode::checkpoint_mismatch,
                     fmt::format("t = {} is not the time of a step with dt = {}", time, dt_));
  }
  return static_cast<Index>(step);
}

bool SampleSchedule::is_due(std::size_t probe_index, Index step) const {
  return samplings_[probe_index].is_sample_step(step);
}

Index SampleSchedule::count_samples(std::size_t probe_index, Index first_step,
                                    Index last_step) const {
  Index count = 0;
  for (Index step = first_step; step <= last_step; ++step) {
    count += is_due(probe_index, step) ? 1 : 0;
  }
  return count;
}

void SampleSchedule::check_gap(Index first_step, Index last_step) const {
  if (has_samples(first_step, last_step)) {
    throw ModelError(ErrorCode::checkpoint_mismatch,
                     fmt::format("the file is missing the samples from t = {:g} to t = {:g}",
                                 get_time(first_step), get_time(last_step)));
  }
}

bool SampleSchedule::is_previous_result(Index first_step) const {
  check_gap(checkpoint_step_ + 1, first_step - 1);
  return first_step > checkpoint_step_;
}

bool SampleSchedule::has_samples(Index first_step, Index last_step) const {
  for (Index step = first_step; step <= last_step && !samplings_.empty(); ++step) {
    if (std::ranges::any_of(
            samplings_, [&](const Sampling& sampling) { return sampling.is_sample_step(step); })) {
      return true;
    }
  }
  return false;
}

} // namespace nef::cli
