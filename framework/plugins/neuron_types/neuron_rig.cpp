#include <nef/error.hpp>
#include <nef/neuron_rig.hpp>

#include <fmt/core.h>
#include <hwy/aligned_allocator.h>

#include <algorithm>
#include <cmath>

namespace nef {

class NeuronRig::Neurons {
public:
  virtual ~Neurons() = default;
  virtual std::vector<double> run(std::span<const double> currents, Index steps) = 0;
  virtual std::vector<double> get_state(std::string_view name) const = 0;
  virtual bool is_finite() const = 0;
};

template <class T> class NeuronRig::TypedNeurons final : public Neurons {
public:
  TypedNeurons(const NeuronType& type, Index count, const RigOptions& options)
      : type_(type), dynamics_(type->dynamics({options.dt, options.probed})),
        variable_names_(dynamics_->variables()), neuron_count_(count),
        tile_size_(options.tile_size) {
    // Add at least one padding element, even if `count` is a multiple of `tile_lanes`.
    const Index padded_count = (count / tile_lanes + 1) * tile_lanes;
    const Index rows = first_state_row + std::ssize(variable_names_);
    storage_ = hwy::AllocateAligned<T>(rows * padded_count);
    arrays_ = {storage_.get(), rows, padded_count, padded_count};
    std::fill_n(arrays_.data, rows * padded_count, T{0});
    for (const StateVariable& variable : type->state()) {
      if (const Index row = find_state_row(variable.name); row < rows) {
        const Array initial_values =
            variable.initial.materialize({count}, random_.child(variable.name), variable.name);
        std::copy_n(initial_values.values().begin(), count, arrays_[row].begin());
      }
    }
  }

  std::vector<double> run(std::span<const double> currents, Index steps) override {
    if (std::ssize(currents) != neuron_count_) {
      throw ModelError(ErrorCode::shape_mismatch,
                       fmt::format("currents has size {}, expected n_neurons = {}", currents.size(),
                                   neuron_count_));
    }
    std::copy(currents.begin(), currents.end(), arrays_[current_row].begin());
    std::vector<double> means(currents.size());
    for (Index step_index = 0; step_index < steps; ++step_index) {
      step();
      for (Index i = 0; i < neuron_count_; ++i) {
        means[i] += arrays_(output_row, i);
      }
    }
    for (double& mean : means) {
      mean /= std::max<Index>(steps, 1);
    }
    return means;
  }

  std::vector<double> get_state(std::string_view name) const override {
    const Index row = find_state_row(name);
    if (row == arrays_.rows) {
      throw ModelError(ErrorCode::unknown_name,
                       fmt::format("{} has no state variable '{}'", type_.name(), name));
    }
    return {arrays_[row].begin(), arrays_[row].begin() + neuron_count_};
  }

  bool is_finite() const override {
    return std::all_of(arrays_.data, arrays_.data + arrays_.rows * arrays_.stride,
                       [](T value) { return std::isfinite(value); });
  }

private:
  enum Row : Index { current_row, noise_row, output_row, first_state_row };

  Index find_state_row(std::string_view name) const {
    return first_state_row + (std::find(variable_names_.begin(), variable_names_.end(), name) -
                              variable_names_.begin());
  }

  void step() {
    const bool needs_noise = dynamics_->needs_noise();
    if (needs_noise) {
      random_.fill_coarse_uniform(arrays_[noise_row]);
    }
    std::vector<T*> variables(variable_names_.size());
    for (Index first = 0; first < arrays_.cols; first += tile_size_) {
      for (Index i = 0; i < std::ssize(variables); ++i) {
        variables[i] = &arrays_(first_state_row + i, first);
      }
      dynamics_->step(NeuronTile<T>{.size = std::min(tile_size_, arrays_.cols - first),
                                    .current = &arrays_(current_row, first),
                                    .output = &arrays_(output_row, first),
                                    .state = variables.data(),
                                    .noise = needs_noise ? &arrays_(noise_row, first) : nullptr});
    }
  }

  NeuronType type_;
  std::unique_ptr<NeuronDynamics> dynamics_;
  std::vector<std::string> variable_names_;
  Index neuron_count_;
  Index tile_size_;
  Random random_;
  hwy::AlignedFreeUniquePtr<T[]> storage_;
  RowsOf<T> arrays_;
};

NeuronRig::NeuronRig(const NeuronType& type, Index n_neurons, const RigOptions& options) {
  if (!type) {
    throw ModelError(ErrorCode::missing_value, "NeuronRig requires a neuron type, not none");
  }
  if (n_neurons < 1 || !(options.dt > 0)) {
    throw ModelError(
        ErrorCode::invalid_value,
        fmt::format("NeuronRig requires n_neurons >= 1 and dt > 0, not n_neurons = {} and dt = {}",
                    n_neurons, options.dt));
  }
  if (options.tile_size < 1 || options.tile_size % tile_lanes != 0) {
    throw ModelError(ErrorCode::invalid_value,
                     fmt::format("tile_size must be a positive multiple of {}, not {}", tile_lanes,
                                 options.tile_size),
                     "tile_size");
  }
  if (options.precision == Precision::single) {
    neurons_ = std::make_unique<TypedNeurons<float>>(type, n_neurons, options);
  } else {
    neurons_ = std::make_unique<TypedNeurons<double>>(type, n_neurons, options);
  }
}

NeuronRig::~NeuronRig() = default;

std::vector<double> NeuronRig::run(std::span<const double> currents, Index steps) {
  return neurons_->run(currents, steps);
}

std::vector<double> NeuronRig::state(std::string_view name) const {
  return neurons_->get_state(name);
}

bool NeuronRig::finite() const { return neurons_->is_finite(); }

} // namespace nef
