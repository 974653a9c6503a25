#include <nef/simulation.hpp>

#include "framework/engine/floating_point.hpp"
#include "framework/graph/limits.hpp"
#include "framework/graph/resolve.hpp"
#include "framework/runtime/memory_estimate.hpp"
#include "framework/runtime/start_point.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

namespace nef {
namespace {

void validate_simulator_options(SimulatorOptions options) {
  Parameters numeric_options;
  numeric_options.add("noise_seed", options.noise_seed, "").at_least(0).at_most(max_seed);
  numeric_options.add("block_steps", options.block_steps, "").at_least(0).at_most(65536);
  numeric_options.check();
}

std::shared_ptr<const Graph> make_validated_graph(const Network& model, NeuronMode mode) {
  std::shared_ptr<const Graph> graph = model.graph();
  validate(*graph);
  return mode == NeuronMode::as_given ? graph
                                      : std::make_shared<Graph>(with_neuron_mode(*graph, mode));
}

} // namespace

class Simulation::Impl {
public:
  Impl(const Network& network, SimulatorOptions simulator_options)
      : options(std::move(simulator_options)), pool(options.threads) {
    validate_simulator_options(options);
    const std::shared_ptr<const Graph> graph = make_validated_graph(network, options.neurons);
    require_memory(*graph, options.precision);
    const StartPoint start_point(options.seed, options.load, options.resume);
    if (const Checkpoint* checkpoint = start_point.get_resume_checkpoint()) {
      const std::optional<Index> saved_noise_seed = checkpoint->get_noise_seed();
      if (options.noise_seed && options.noise_seed != saved_noise_seed) {
        throw ModelError(ErrorCode::checkpoint_mismatch,
                         fmt::format("noise_seed = {} does not match the checkpoint's {}; to "
                                     "change noise_seed, load only the parameters",
                                     *options.noise_seed,
                                     saved_noise_seed ? std::to_string(*saved_noise_seed)
                                                      : "default noise_seed"),
                         "noise_seed");
      }
      options.noise_seed = saved_noise_seed;
    }
    array_seed = start_point.get_array_seed(*graph);
    model = build(graph, start_point.get_seed(*graph), pool, start_point.get_parameters());
    compiled = std::make_unique<const CompiledModel>(
        make_plan(model, start_point.get_parameters()),
        CompileOptions{options.precision, pool.size(), options.block_steps});
    state = std::make_unique<SimulationState>(*compiled, pool, options.record, options.noise_seed);
    if (const Checkpoint* checkpoint = start_point.get_resume_checkpoint()) {
      checkpoint->resume(*state);
    }
  }

  Recorder& get_recorder(const Probe& probe) const {
    return state->get_recorders()[model.graph->get_id(probe, Kind::probe)];
  }

  template <class Callback>
  void update_rule_controls(const Endpoint& handle, const Callback& update_control) const {
    const bool is_single_rule = handle.kind == Kind::learning_rule;
    const Index id =
        model.graph->get_id(is_single_rule ? handle : handle.learning_rule(), Kind::learning_rule);
    const Index rule_count =
        std::ssize(model.graph->connections[id].options.learning_rule_type.list);
    for (Index rule = 0; rule < rule_count; ++rule) {
      if (!is_single_rule || rule == handle.rule) {
        update_control(state->get_context().rules.at({id, rule}));
      }
    }
  }

  SimulatorOptions options;
  ThreadPool pool;
  Index array_seed = 0;
  BuiltModel model;
  std::unique_ptr<const CompiledModel> compiled;
  std::unique_ptr<SimulationState> state;
};

Simulation::Simulation(const Network& model, const SimulatorOptions& options)
    : impl_(std::make_unique<Impl>(model, options)) {}
Simulation::Simulation(Simulation&&) noexcept = default;
Simulation& Simulation::operator=(Simulation&&) noexcept = default;
Simulation::~Simulation() = default;

void Simulation::step() { impl_->state->advance(1); }

void Simulation::run_steps(Index steps) {
  if (steps < 0) {
    throw ModelError(ErrorCode::invalid_value,
                     fmt::format("the number of steps must be at least 0, not {}", steps), "steps");
  }
  impl_->state->advance(steps);
}

void Simulation::run(double seconds) { run_steps(convert_to_steps(seconds)); }

Index Simulation::convert_to_steps(double seconds) const {
  constexpr double max_step_count = 1e15;
  const double steps = std::nearbyint(seconds / dt());
  if (!(seconds >= 0 && steps <= max_step_count)) {
    throw ModelError(
        ErrorCode::invalid_value,
        fmt::format("time must be from 0 to {:g} seconds, not {}", max_step_count * dt(), seconds),
        "time");
  }
  return static_cast<Index>(steps);
}

Index Simulation::steps() const { return impl_->state->get_step_count(); }
double Simulation::time() const { return static_cast<double>(steps()) * dt(); }
double Simulation::dt() const { return graph().settings.dt; }

void Simulation::set_values(const Node& input, std::span<const double> values) {
  const Index id = graph().get_id(input, Kind::node);
  const std::span<double> input_buffer = impl_->state->get_context().input_buffers[id];
  const NodeData& node = graph().nodes[id];
  if (input_buffer.empty()) {
    throw ModelError(
        node.make_diagnostic(ErrorCode::invalid_type,
                             "only an input node can be set; set the node's output to External"));
  }
  if (values.size() != input_buffer.size()) {
    throw ModelError(node.make_diagnostic(ErrorCode::shape_mismatch,
                                          fmt::format("values has size {}, expected size_out = {}",
                                                      values.size(), input_buffer.size())));
  }
  if (!are_all_finite(values)) {
    throw ModelError(node.make_diagnostic(ErrorCode::not_finite, "values must be finite"));
  }
  std::ranges::copy(values, input_buffer.begin());
}

std::span<const double> Simulation::latest(const Probe& probe) const {
  return impl_->get_recorder(probe).get_latest_value();
}

ConstRows Simulation::samples(const Probe& probe) const {
  return impl_->get_recorder(probe).get_samples();
}

std::span<const double> Simulation::sample_times(const Probe& probe) const {
  return impl_->get_recorder(probe).get_times();
}

void Simulation::clear_probes() {
  for (Recorder& recorder : impl_->state->get_recorders()) {
    recorder.clear();
  }
}

void Simulation::reset(Learned learned) { impl_->state->reset(learned, impl_->options.noise_seed); }

void Simulation::reseed(std::optional<Index> noise_seed, Learned learned) {
  SimulatorOptions options = impl_->options;
  options.noise_seed = noise_seed;
  validate_simulator_options(options);
  impl_->options = std::move(options);
  reset(learned);
}

void Simulation::save(const std::filesystem::path& file) const {
  if (impl_->state->has_failed()) {
    throw Error(ErrorCode::invalid_state, "the run has failed, so its state cannot be saved");
  }
  Checkpoint::save(file, impl_->model, *impl_->state, impl_->array_seed);
}

const Graph& Simulation::graph() const { return *impl_->model.graph; }
const BuiltModel& Simulation::built() const { return impl_->model; }

const Tuning& Simulation::tuning(const Ensemble& ensemble) const {
  return built().ensembles[graph().get_id(ensemble, Kind::ensemble)];
}

Probe Simulation::probe(Index id) const {
  return Endpoint{.kind = Kind::probe, .id = id, .model = graph().identity};
}

Array Simulation::weights(const Connection& connection) const {
  const Index id = graph().get_id(connection, Kind::connection);
  const Index matrix = impl_->compiled->plan.connection_matrices[id];
  return matrix == invalid_index
             ? built().connections[id].compute_weights()
             : impl_->state->get_context().get_plastic_matrix(matrix).to_array();
}

void Simulation::set_weights(const Connection& connection, const Array& weights) {
  const Index id = graph().get_id(connection, Kind::connection);
  const ConnectionData& data = graph().connections[id];
  const Shape shape{data.weight_shape.rows, data.weight_shape.cols};
  if (!data.is_plastic()) {
    throw ModelError(
        data.make_diagnostic(ErrorCode::unsupported,
                             "the connection's weights are fixed; make the connection writable"));
  }
  if (weights.rank() > 2 || Shape{weights.rows(), weights.cols()} != shape) {
    throw ModelError(data.make_diagnostic(
        ErrorCode::shape_mismatch, fmt::format("weights must be {}, not {}", format_shape(shape),
                                               format_shape(weights.shape()))));
  }
  if (!weights.is_finite()) {
    throw ModelError(data.make_diagnostic(ErrorCode::not_finite, "weights must be finite"));
  }
  impl_->state->get_context()
      .get_plastic_matrix(impl_->compiled->plan.connection_matrices[id])
      .assign(weights);
}

void Simulation::set_learning_rate(const Endpoint& rule, double rate) {
  if (!(rate >= 0 && std::isfinite(rate))) {
    throw ModelError(ErrorCode::invalid_value,
                     fmt::format("learning_rate must be finite and at least 0, not {}", rate),
                     "learning_rate");
  }
  impl_->update_rule_controls(rule, [&](RuleControl& control) { control.learning_rate = rate; });
}

void Simulation::set_learning(const Endpoint& rule, bool on) {
  impl_->update_rule_controls(rule, [&](RuleControl& control) { control.is_enabled = on; });
}

void Simulation::set_learning(bool on) {
  for (auto& rule : impl_->state->get_context().rules) {
    rule.second.is_enabled = on;
  }
}

double Simulation::get_saturation_fraction(const Ensemble& ensemble) const {
  return impl_->state->get_saturation_monitor().get_saturated_fraction(
      graph().get_id(ensemble, Kind::ensemble));
}

} // namespace nef
