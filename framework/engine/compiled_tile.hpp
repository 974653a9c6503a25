#pragma once

#include "framework/engine/task_factory.hpp"

#include <algorithm>

namespace nef {

/// The data of one ensemble that tile construction requires.
struct Population {
  const NeuronOp& op;
  const Object& object;
  const Tuning& tuning;
  std::vector<Array> initial_state{}; ///< One per state variable; no value means zeros.
};

/// A contiguous range of a population's neurons.
struct NeuronPartition {
  std::shared_ptr<const Population> population;
  Index index = 0;
  Index first = 0;
  Index neuron_count = 0;

  Index get_padded_size() const { return round_up(neuron_count, tile_lanes); }
};

/// The immutable data of a tile: its packed parameters, signal offsets and initial state.
template <class T> class CompiledTile {
public:
  /// The ensemble and the neurons that a segment holds.
  struct SegmentSource {
    const Object* ensemble = nullptr;
    const NeuronOp* op = nullptr;
    Index ensemble_size = 0;
    Index partition_index = 0;
    Index first = 0;
  };

  CompiledTile(std::span<const NeuronPartition> partitions, const NeuronDynamics& dynamics,
               CompiledModel& model)
      : variables_(dynamics.variables()) {
    tile_.dynamics = &dynamics;
    allocate_storage(partitions, model.tile_arena);
    T* next_free = parameters_.data();
    for (std::size_t i = 0; i < partitions.size(); ++i) {
      next_free = pack_encoders(partitions[i], segments_[i], next_free);
      next_free = pack_decoders(partitions[i], segments_[i], next_free, model.plan);
      bind_signals(partitions[i], segments_[i], model.plan);
      pack_initial_state(partitions[i], segments_[i]);
    }
    tile_.segments = segments_;
    tile_.added_currents = added_currents_;
    tile_.exported_variables = exported_variables_;
  }
  CompiledTile(const CompiledTile&) = delete;
  CompiledTile& operator=(const CompiledTile&) = delete;

  /// Returns the tile without its state, noise and scratch memory.
  const Tile<T>& get_tile() const { return tile_; }
  std::span<const T> get_parameters() const { return parameters_; }
  /// Returns the initial state: variables x tile size.
  std::span<const T> get_initial_state() const { return initial_state_; }
  std::span<const std::string> get_variables() const { return variables_; }
  std::span<const SegmentSource> get_segment_sources() const { return segment_sources_; }
  double estimate_cost() const { return cost_; }

private:
  static TileSegment<T> make_segment(const NeuronPartition& partition, Index first) {
    const Population& population = *partition.population;
    Index output_count = 0;
    for (const NeuronOp::DecodedOutput& decoded_output : population.op.decoded_outputs) {
      output_count += decoded_output.decoders.rows();
    }
    return {.first = first,
            .neuron_count = partition.neuron_count,
            .padded_size = partition.get_padded_size(),
            .dimensions = population.op.in.size,
            .decoder_layout =
                MatrixLayout<T>::choose_for_shape(output_count, partition.get_padded_size(),
                                                  population.tuning.neuron_type->spiking())};
  }

  void allocate_storage(std::span<const NeuronPartition> partitions, Arena& arena) {
    segments_ = arena.allocate<TileSegment<T>>(std::ssize(partitions));
    Index parameter_count = 0;
    Index output_count = 0;
    double operation_count = 0; // Estimated operations, summed over neurons.
    for (std::size_t i = 0; i < partitions.size(); ++i) {
      const TileSegment<T>& segment = segments_[i] = make_segment(partitions[i], tile_.size);
      const MatrixLayout<T>& decoders = segment.decoder_layout;
      tile_.size += segment.padded_size;
      parameter_count += segment.padded_size * (1 + segment.dimensions) + decoders.size();
      output_count += decoders.rows;
      const Index decode_operation_count =
          decoders.is_row_major ? decoders.rows : 4 + decoders.rows / 8;
      operation_count += static_cast<double>(segment.padded_size *
                                             (8 + segment.dimensions + decode_operation_count));
    }
    cost_ = 10 + operation_count * 0.0045 * sizeof(T);
    next_output_offset_ = arena.allocate<Index>(output_count).data();
    parameters_ = arena.allocate<T>(parameter_count);
    initial_state_.resize(tile_.size * variables_.size());
  }

  static T* pack_encoders(const NeuronPartition& partition, TileSegment<T>& segment, T* bias) {
    const Tuning& tuning = partition.population->tuning;
    const ConstRows encoders = tuning.encoders.matrix();
    const MatrixLayout<T> panels{segment.padded_size, segment.dimensions};
    T* packed = bias + segment.padded_size;
    segment.bias = bias;
    for (Index i = 0; i < partition.neuron_count; ++i) {
      const Index neuron = partition.first + i;
      const double scale = tuning.gain[neuron] / tuning.radius;
      bias[i] = static_cast<T>(tuning.bias[neuron]);
      for (Index k = 0; k < segment.dimensions; ++k) {
        const bool is_dimension_major = segment.dimensions <= max_unrolled_dimensions;
        packed[is_dimension_major ? k * segment.padded_size + i : panels.get_offset(i, k)] =
            static_cast<T>(encoders(neuron, k) * scale);
      }
    }
    return packed + panels.size();
  }

  T* pack_decoders(const NeuronPartition& partition, TileSegment<T>& segment, T* packed,
                   const Plan& plan) {
    segment.decoders = packed;
    segment.output_offsets = next_output_offset_;
    segment.has_contiguous_outputs = partition.population->op.decoded_outputs.size() == 1;
    Index row = 0;
    for (const NeuronOp::DecodedOutput& decoded_output : partition.population->op.decoded_outputs) {
      const ConstRows decoders = decoded_output.decoders.matrix();
      for (Index output = 0; output < decoders.rows; ++output, ++row) {
        *next_output_offset_++ =
            plan.get_offset(decoded_output.out) + partition.index * decoders.rows + output;
        for (Index i = 0; i < partition.neuron_count; ++i) {
          packed[segment.decoder_layout.get_offset(row, i)] =
              static_cast<T>(decoders(output, partition.first + i));
        }
      }
    }
    return packed + segment.decoder_layout.size();
  }

  void bind_signals(const NeuronPartition& partition, TileSegment<T>& segment, const Plan& plan) {
    const NeuronOp& op = partition.population->op;
    segment.input_offset = FrameSlice(plan, op.in).offset;
    if (op.current) {
      added_currents_.push_back({TileTransfer::current, segment.first, partition.neuron_count,
                                 plan.get_offset(op.current) + partition.first});
    }
    for (const NeuronOp::ExportedVariable& exported : op.exported_variables) {
      const Index variable = exported.name == "input"    ? TileTransfer::current
                             : exported.name == "output" ? TileTransfer::output
                                                         : find_variable(exported.name, partition);
      exported_variables_.push_back({variable, segment.first, partition.neuron_count,
                                     plan.get_offset(exported.out) + partition.first});
    }
  }

  Index find_variable(const std::string& name, const NeuronPartition& partition) const {
    const auto found = std::ranges::find(variables_, name);
    if (found == variables_.end()) {
      throw ModelError(partition.population->object.make_diagnostic(
          ErrorCode::unknown_name,
          "the neuron type declares '" + name +
              "' as probeable, but NeuronDynamics::variables() does not list that name"));
    }
    return found - variables_.begin();
  }

  void pack_initial_state(const NeuronPartition& partition, const TileSegment<T>& segment) {
    const Population& population = *partition.population;
    segment_sources_.push_back({&population.object, &population.op, population.tuning.n_neurons(),
                                partition.index, partition.first});
    for (std::size_t variable = 0; variable < variables_.size(); ++variable) {
      const Array& initial = population.initial_state[variable];
      for (Index i = 0; initial.has_value() && i < partition.neuron_count; ++i) {
        initial_state_[variable * tile_.size + segment.first + i] =
            static_cast<T>(initial[partition.first + i]);
      }
    }
  }

  Tile<T> tile_;
  std::span<T> parameters_; ///< Each segment's biases, encoders and decoders.
  std::vector<T> initial_state_;
  std::span<TileSegment<T>> segments_;
  Index* next_output_offset_ = nullptr;
  std::vector<TileTransfer> added_currents_;
  std::vector<TileTransfer> exported_variables_;
  std::vector<std::string> variables_;
  std::vector<SegmentSource> segment_sources_;
  double cost_ = 0;
};

} // namespace nef
