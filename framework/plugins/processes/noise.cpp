#include "framework/kernels/filter.hpp"
#include "framework/plugins/processes/seed.hpp"

#include <nef/error.hpp>
#include <nef/parts/processes.hpp>

#include <cmath>

// White, filtered and brown noise are one process with different filters.
namespace nef {
namespace {

class Integral : public SynapseModel {
public:
  static constexpr About about{"Integral", "The integral over time."};

  DiscreteFilter discretise(double dt) const override { return FirstOrder{.decay = 1, .gain = dt}; }
};

class WhiteNoiseRunner : public ProcessRunner {
public:
  WhiteNoiseRunner(const FilteredNoise& noise, const ProcessContext& context)
      : distribution_(noise.dist), random_(make_random_stream(context, noise.seed)),
        scale_(noise.scale ? 1 / std::sqrt(context.dt) : 1) {
    // Draw one sample, so that a distribution that rejects `size_out` throws before the run starts.
    Values(distribution_).materialize({.width = context.size_out}, random_, "dist");
  }

  void run(const ProcessSteps& steps) override {
    for (Index row = 0; row < steps.output.rows; ++row) {
      distribution_->fill(steps.output[row], random_.at_step(steps.first_step + row));
      for (double& value : steps.output[row]) {
        value *= scale_;
      }
    }
  }

private:
  Distribution distribution_;
  Random random_;
  double scale_;
};

class FilteredNoiseRunner : public WhiteNoiseRunner {
public:
  FilteredNoiseRunner(const FilteredNoise& noise, const ProcessContext& context)
      : WhiteNoiseRunner(noise, context), filter_(noise.synapse->discretise(context.dt)),
        size_out_(context.size_out) {}

  Index state_size() const override { return get_filter_state_size(filter_, size_out_); }

  void run(const ProcessSteps& steps) override {
    WhiteNoiseRunner::run(steps);
    run_filter(filter_, steps.first_step, steps.output, steps.output, steps.state);
  }

private:
  DiscreteFilter filter_;
  Index size_out_;
};

class NoiseModel : public ProcessModel {
public:
  explicit NoiseModel(FilteredNoise noise) : noise_(std::move(noise)) {
    if (!noise_.dist) {
      throw ModelError(ErrorCode::missing_value,
                       "dist must be a distribution, such as Gaussian, not none", "dist");
    }
  }

  void check(double dt) const override {
    if (noise_.synapse) {
      noise_.synapse->discretise(dt);
    }
  }

  std::unique_ptr<ProcessRunner> start(const ProcessContext& context) const override {
    if (noise_.synapse) {
      return std::make_unique<FilteredNoiseRunner>(noise_, context);
    }
    return std::make_unique<WhiteNoiseRunner>(noise_, context);
  }

private:
  FilteredNoise noise_;
};

void declare_dist(Parameters& parameters, Distribution& dist) {
  parameters.add("dist", dist, "The distribution of each step's sample.");
}

void declare_scale(Parameters& parameters, bool& scale) {
  parameters.add("scale", scale,
                 "Whether to divide by sqrt(dt), so that the integral does not depend on dt.");
}

} // namespace

void WhiteNoise::declare(Parameters& parameters) {
  declare_dist(parameters, dist);
  declare_scale(parameters, scale);
  declare_seed(parameters, seed);
}

std::shared_ptr<const ProcessModel> WhiteNoise::make() const {
  return FilteredNoise{.synapse = none, .dist = dist, .scale = scale, .seed = seed}.make();
}

void FilteredNoise::declare(Parameters& parameters) {
  parameters.add(
      "synapse", synapse,
      "The filter applied to the noise. Unlike on a connection, it adds no one-step delay.");
  declare_dist(parameters, dist);
  declare_scale(parameters, scale);
  declare_seed(parameters, seed);
}

std::shared_ptr<const ProcessModel> FilteredNoise::make() const {
  return std::make_shared<NoiseModel>(*this);
}

void BrownNoise::declare(Parameters& parameters) {
  declare_dist(parameters, dist);
  declare_seed(parameters, seed);
}

std::shared_ptr<const ProcessModel> BrownNoise::make() const {
  return FilteredNoise{.synapse = Integral{}, .dist = dist, .seed = seed}.make();
}

} // namespace nef
