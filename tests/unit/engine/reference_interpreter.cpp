#include "tests/unit/engine/reference_interpreter.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <string>

namespace nef::test {
namespace {

using Vector = std::vector<double>;

Vector copy_to_vector(const Array& array) { return {array.values().begin(), array.values().end()}; }

Vector select_elements(const Vector& values, const Selection& selection) {
  Vector result(selection.size());
  for (Index i = 0; i < selection.size(); ++i) {
    result[i] = values[selection[i]];
  }
  return result;
}

/// `weights` is a scalar, a diagonal or a matrix.
Vector multiply_by_weights(const Array& weights, Vector x) {
  const double* entry = weights.values().data();
  if (weights.rank() < 2) {
    for (std::size_t i = 0; i < x.size(); ++i) {
      x[i] *= entry[weights.rank() == 0 ? 0 : i];
    }
    return x;
  }
  Vector result(weights.rows());
  const double* const end = x.data() + x.size();
  for (double& sum : result) {
    for (const double* value = x.data(); value != end; ++value) {
      sum += *entry++ * *value;
    }
  }
  return result;
}

Vector evaluate_function(const Function& function, double time, const Vector& x, Index size,
                         double dt) {
  Vector y(size);
  const Index size_in = std::ssize(x);
  function->bind(size_in, size, dt)
      ->evaluate({&time, 1}, {x.data(), 1, size_in, size_in}, {y.data(), 1, size, size});
  return y;
}

/// Implements the closed-form updates of Lowpass and Alpha.
struct ReferenceFilter {
  Vector y;
  Vector lowpass;

  void advance(const Synapse& synapse, const Vector& u, double dt) {
    const double tau = std::stod(synapse.to_string().substr(synapse.to_string().find('=') + 1));
    const double a = tau == 0 ? 0 : std::exp(-dt / tau);
    y.resize(u.size());
    lowpass.resize(u.size());
    for (std::size_t i = 0; i < u.size(); ++i) {
      const double cross_term = synapse.name() == "Alpha" ? a * dt / tau : 0;
      y[i] = a * y[i] + cross_term * lowpass[i] + (1 - a - cross_term) * u[i];
      lowpass[i] = a * lowpass[i] + (1 - a) * u[i];
    }
  }
};

struct EnsembleState {
  Vector input;
  Vector output;
  Vector voltage;
  Vector refractory;
};

double step_lif(double current, double& voltage, double& refractory, double dt) {
  refractory -= dt;
  voltage = current + (voltage - current) * std::exp(-std::clamp(dt - refractory, 0.0, dt) / 0.02);
  if (voltage <= 1) {
    voltage = std::max(voltage, 0.0);
    return 0;
  }
  refractory = 0.002 + dt + 0.02 * std::log((current - voltage) / (current - 1));
  voltage = 0;
  return 1 / dt;
}

class ReferenceInterpreter {
public:
  explicit ReferenceInterpreter(const BuiltModel& model)
      : model_(model), graph_(*model.graph), dt_(graph_.settings.dt), nodes_(graph_.nodes.size()),
        ensemble_states_(graph_.ensembles.size()), filters_(graph_.connections.size()),
        traces_(graph_.connections.size()), probe_filters_(graph_.probes.size()),
        samples_(graph_.probes.size()) {
    for (const BuiltConnection& connection : model.connections) {
      weights_.push_back(connection.weights);
    }
  }

  void step(const std::vector<Endpoint>& topological_order, double time) {
    for (const Endpoint& object : topological_order) {
      object.kind == Kind::node ? step_node(object.id, time) : step_ensemble(object.id);
    }
    record_probes();
    std::map<Index, Vector> errors;
    std::vector<Vector> outputs;
    for (Index id = 0; id < std::ssize(graph_.connections); ++id) {
      outputs.push_back(compute_unfiltered_output(id));
      if (!graph_.connections[id].options.learning_rule_type.list.empty()) {
        errors[id] = sum_inputs(Kind::learning_rule, id, weights_[id].rows());
      }
    }
    for (Index id = 0; id < std::ssize(graph_.connections); ++id) {
      if (const Synapse& synapse = graph_.connections[id].options.synapse) {
        filters_[id].advance(synapse, outputs[id], dt_);
      }
    }
    for (const auto& [id, error] : errors) {
      apply_pes_update(id, error);
    }
  }

  std::vector<Array> get_samples(Index step_count) const {
    std::vector<Array> result;
    result.reserve(samples_.size());
    for (const Vector& values : samples_) {
      result.push_back(Array::from({step_count, std::ssize(values) / step_count}, values));
    }
    return result;
  }

private:
  Vector read_source(const Port& port) const {
    return select_elements(port.kind == Kind::node       ? nodes_[port.id]
                           : port.kind == Kind::ensemble ? ensemble_states_[port.id].input
                                                         : ensemble_states_[port.id].output,
                           port.selection);
  }

  Vector compute_unfiltered_output(Index id) const {
    const ConnectionData& connection = graph_.connections[id];
    const BuiltConnection& built_connection = model_.connections[id];
    Vector x = connection.decoded ? ensemble_states_[connection.pre.id].output
                                  : read_source(connection.pre);
    if (!connection.decoded && connection.options.function) {
      x = evaluate_function(connection.options.function, 0, x, connection.function_size, dt_);
    }
    if (weights_[id].has_value()) {
      return multiply_by_weights(weights_[id], x);
    }
    return multiply_by_weights(
        built_connection.transform,
        connection.decoded ? multiply_by_weights(built_connection.decoders, x) : x);
  }

  Vector get_connection_output(Index id) const {
    const ConnectionData& connection = graph_.connections[id];
    Vector value = connection.options.synapse ? filters_[id].y : compute_unfiltered_output(id);
    value.resize(connection.weight_shape.rows);
    return value;
  }

  Vector sum_inputs(Kind kind, Index target, Index size, bool full_weights = false) const {
    Vector sum(size);
    for (Index id = 0; id < std::ssize(graph_.connections); ++id) {
      const ConnectionData& connection = graph_.connections[id];
      if (connection.post.kind == kind && connection.post.id == target &&
          connection.full_weights == full_weights) {
        const Vector value = get_connection_output(id);
        for (Index i = 0; i < std::ssize(value); ++i) {
          sum[full_weights ? i : connection.post.selection[i]] += value[i];
        }
      }
    }
    return sum;
  }

  void step_node(Index id, double time) {
    const NodeData& node = graph_.nodes[id];
    nodes_[id] = sum_inputs(Kind::node, id, node.size_in);
    if (const auto* constant = std::get_if<Array>(&node.output)) {
      nodes_[id] = copy_to_vector(*constant);
    } else if (const auto* function = std::get_if<Function>(&node.output)) {
      nodes_[id] = evaluate_function(*function, time, nodes_[id], node.size_out, dt_);
    }
  }

  void step_ensemble(Index id) {
    const EnsembleData& ensemble = graph_.ensembles[id];
    const Tuning& tuning = model_.ensembles[id];
    EnsembleState& ensemble_state = ensemble_states_[id];
    ensemble_state.input = sum_inputs(Kind::ensemble, id, ensemble.dimensions);
    if (ensemble.direct) {
      return;
    }
    const bool is_spiking = tuning.neuron_type->spiking();
    if (is_spiking && ensemble_state.voltage.empty()) {
      ensemble_state.voltage = copy_to_vector(tuning.neuron_type->state().front().initial.array());
      ensemble_state.refractory.resize(ensemble.n_neurons);
    }
    const Vector neuron_input = sum_inputs(Kind::neurons, id, ensemble.n_neurons);
    const Vector full_weight_input = sum_inputs(Kind::ensemble, id, ensemble.n_neurons, true);
    ensemble_state.output = multiply_by_weights(tuning.encoders, ensemble_state.input);
    for (Index i = 0; i < ensemble.n_neurons; ++i) {
      const double current =
          tuning.gain[i] * (ensemble_state.output[i] / tuning.radius + neuron_input[i]) +
          tuning.bias[i] + full_weight_input[i];
      ensemble_state.output[i] = is_spiking ? step_lif(current, ensemble_state.voltage[i],
                                                       ensemble_state.refractory[i], dt_)
                                            : tuning.neuron_type->rate(current);
    }
  }

  void apply_pes_update(Index id, const Vector& error) {
    const ConnectionData& connection = graph_.connections[id];
    traces_[id].advance(0.005, ensemble_states_[connection.pre.id].output, dt_);
    const Rows weights = weights_[id].edit_matrix();
    const double rate = connection.options.learning_rule_type.list[0]->initial_learning_rate() *
                        dt_ / static_cast<double>(weights.cols);
    for (Index row = 0; row < weights.rows; ++row) {
      for (Index col = 0; col < weights.cols; ++col) {
        weights(row, col) -= rate * error[row] * traces_[id].y[col];
      }
    }
  }

  void record_probes() {
    for (std::size_t id = 0; id < graph_.probes.size(); ++id) {
      const ProbeData& probe = graph_.probes[id];
      Vector value = probe.decoded ? multiply_by_weights(model_.probe_decoders[id],
                                                         ensemble_states_[probe.target.id].output)
                                   : read_source(probe.target);
      if (probe.options.synapse) {
        Vector previous = probe_filters_[id].y;
        previous.resize(value.size());
        probe_filters_[id].advance(probe.options.synapse, value, dt_);
        value = previous;
      }
      samples_[id].insert(samples_[id].end(), value.begin(), value.end());
    }
  }

  const BuiltModel& model_;
  const Graph& graph_;
  double dt_;
  std::vector<Vector> nodes_;
  std::vector<EnsembleState> ensemble_states_;
  std::vector<Array> weights_;
  std::vector<ReferenceFilter> filters_;
  std::vector<ReferenceFilter> traces_;
  std::vector<ReferenceFilter> probe_filters_;
  std::vector<Vector> samples_;
};

} // namespace

std::vector<Array> run_reference(const BuiltModel& model,
                                 const std::vector<Endpoint>& topological_order, Index step_count) {
  ReferenceInterpreter interpreter(model);
  for (Index step = 1; step <= step_count; ++step) {
    interpreter.step(topological_order, static_cast<double>(step) * model.graph->settings.dt);
  }
  return interpreter.get_samples(step_count);
}

} // namespace nef::test
