#include "framework/engine/compiled_tile.hpp"
#include "framework/engine/task_factory.hpp"

#include <algorithm>
#include <ranges>

namespace nef {
namespace {

template <class Vector> void prefetch_all(const Vector& values) {
  const std::span bytes = std::as_bytes(std::span(values));
  for (std::size_t i = 0; i < bytes.size(); i += vector_bytes) {
    __builtin_prefetch(&bytes[i], 0, 2);
  }
}

template <class T> class TileTask final : public Task {
public:
  TileTask(const CompiledTile<T>& compiled, TaskContext& context)
      : tile_(compiled.get_tile()), parameters_(compiled.get_parameters()), compiled_(compiled) {
    variable_pointers_ =
        context.neuron_state_arena.allocate<T*>(std::ssize(compiled.get_variables()));
    state_ = context.neuron_state_arena.allocate<T>(std::ssize(compiled.get_initial_state()));
    for (Index variable = 0; variable < std::ssize(variable_pointers_); ++variable) {
      variable_pointers_[variable] = state_.data() + variable * tile_.size;
    }
    inputs_.resize(std::ranges::max(tile_.segments, {}, &TileSegment<T>::dimensions).dimensions);
    noise_.resize(tile_.dynamics->needs_noise() ? tile_.segments.size() : 0);
    tile_.state = variable_pointers_.data();
    tile_.inputs = inputs_.data();
    tile_.noise = noise_;
    reset(context);
  }

  void run(const StepBlock& steps) override { kernel_(tile_, steps); }
  double estimate_cost() const override { return compiled_.estimate_cost(); }

  void prefetch() const override {
    prefetch_all(tile_.segments);
    prefetch_all(variable_pointers_);
    prefetch_all(state_);
    prefetch_all(parameters_);
  }

  void add_to_footprint(Footprint& footprint) const override {
    for (const TileSegment<T>& segment : tile_.segments) {
      footprint.reads.emplace_back(segment.input_offset, segment.dimensions);
      for (const Index offset : std::span(segment.output_offsets, segment.decoder_layout.rows)) {
        footprint.writes.emplace_back(offset, 1);
      }
    }
  }

  void reset(TaskContext& context) override {
    std::ranges::copy(compiled_.get_initial_state(), state_.begin());
    for (auto&& [noise, source] : std::views::zip(noise_, compiled_.get_segment_sources())) {
      noise = context.get_noise_stream(*source.ensemble, source.op->noise_stream)
                  .child("spiking")
                  .child(source.partition_index);
    }
  }

  void serialize(StateArchive& archive) override {
    for (const auto& [segment, source] :
         std::views::zip(tile_.segments, compiled_.get_segment_sources())) {
      for (const auto& [name, values] :
           std::views::zip(compiled_.get_variables(), variable_pointers_)) {
        archive.serialize(source.ensemble->path + "/" + name, source.ensemble_size, source.first,
                          std::span(values + segment.first, segment.neuron_count));
      }
    }
  }

private:
  TileKernel<T> kernel_ = get_tile_kernel(T{});
  Tile<T> tile_;
  std::span<const T> parameters_;
  std::span<T> state_; ///< variables x tile size
  std::span<T*> variable_pointers_;
  std::vector<T> inputs_;
  std::vector<Random> noise_;
  const CompiledTile<T>& compiled_;
};

/// Returns the cached dynamics of `population`. Ensembles with the same neuron type and probed
/// state variables share dynamics, and can therefore share tiles.
const NeuronDynamics& get_shared_dynamics(const Population& population, CompiledModel& model) {
  NeuronContext neuron_context{.dt = model.plan.dt};
  std::string key = population.tuning.neuron_type.key();
  for (const NeuronOp::ExportedVariable& exported : population.op.exported_variables) {
    if (exported.name != "input" && exported.name != "output") {
      neuron_context.probed.push_back(exported.name);
      key += " " + exported.name;
    }
  }
  std::unique_ptr<NeuronDynamics>& dynamics = model.dynamics[key];
  if (!dynamics) {
    dynamics = population.tuning.neuron_type->dynamics(neuron_context);
  }
  return *dynamics;
}

void sample_initial_state(Population& population, const NeuronDynamics& dynamics) {
  const std::vector<StateVariable> state = population.tuning.neuron_type->state();
  const Draw per_neuron_draw{population.tuning.n_neurons(), 1, population.tuning.dimensions()};
  for (const std::string& name : dynamics.variables()) {
    const auto found = std::ranges::find(state, name, &StateVariable::name);
    population.initial_state.push_back(
        found == state.end()
            ? Array()
            : found->initial.materialize(
                  per_neuron_draw, population.op.initial_state_stream.child(name), "neuron_type"));
  }
}

/// The partitions accumulated for a tile that is not yet full.
struct PendingTile {
  const NeuronDynamics* dynamics = nullptr;
  Precision precision = Precision::single;
  std::vector<NeuronPartition> partitions{};
  Index size = 0;

  template <class T> TaskFactory compile(CompiledModel& model) const {
    return [compiled = std::make_shared<const CompiledTile<T>>(partitions, *dynamics, model)](
               Tasks& tasks, TaskContext& context) {
      tasks.push_back(std::make_unique<TileTask<T>>(*compiled, context));
    };
  }

  void flush(CompiledPhase& phase, CompiledModel& model) {
    phase.push_back(precision == Precision::single ? compile<float>(model)
                                                   : compile<double>(model));
    partitions.clear();
    size = 0;
  }
};

} // namespace

void compile_neurons(CompiledPhase& phase, Operations operations, CompiledModel& model) {
  std::vector<PendingTile> tiles;
  std::map<std::pair<const NeuronDynamics*, Precision>, std::size_t> tile_indices;
  for (const Operation* operation : operations) {
    const Object& ensemble = model.plan.get_object(operation->owner);
    const Tuning& tuning = model.plan.tunings[operation->owner.id];
    const auto population =
        std::make_shared<Population>(*operation->as<NeuronOp>(), ensemble, tuning);
    const NeuronDynamics& dynamics = ensemble.with_error_context(
        [&]() -> const NeuronDynamics& { return get_shared_dynamics(*population, model); });
    ensemble.with_error_context([&] { sample_initial_state(*population, dynamics); });
    const Precision precision =
        population->op.needs_double ? Precision::full : model.options.precision;
    const auto [entry, is_new] = tile_indices.try_emplace({&dynamics, precision}, tiles.size());
    if (is_new) {
      tiles.push_back({&dynamics, precision});
    }
    PendingTile& tile = tiles[entry->second];
    const Index max_partition_size = get_neurons_per_partition(tuning.dimensions());
    for (Index first = 0; first < tuning.n_neurons(); first += max_partition_size) {
      const NeuronPartition partition{population, first / max_partition_size, first,
                                      std::min(max_partition_size, tuning.n_neurons() - first)};
      if (tile.size > 0 && tile.size + partition.get_padded_size() > max_partition_size) {
        tile.flush(phase, model);
      }
      tile.partitions.push_back(partition);
      tile.size += partition.get_padded_size();
    }
  }
  for (PendingTile& tile : tiles) {
    tile.flush(phase, model);
  }
}

} // namespace nef
