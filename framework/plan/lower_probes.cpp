#include "framework/plan/lowering.hpp"

#include <nef/rule_state.hpp>

#include <fmt/core.h>

#include <algorithm>

namespace nef {

LinearCombination Lowering::emit_snapshot(Index matrix, const ProbeData& probe) {
  const SignalSlice out = emitter_.add_signal(plan_.matrices[matrix].values.size());
  const Sampling sampling(probe.options.sample_every, graph_.settings.dt);
  emitter_.add(SnapshotOp{matrix, out.signal, probe.options.synapse ? Sampling() : sampling});
  return LinearCombination::from_slice(out);
}

LinearCombination Lowering::lower_ensemble_probe(Index id) {
  const ProbeData& probe = graph_.probes[id];
  const Index ensemble = probe.target.id;
  if (probe.decoded) {
    return emit_decode(ensemble, model_.probe_decoders[id]);
  }
  if (const auto& input = ensembles_[ensemble].noiseless_input;
      input && probe.options.attr == "input") {
    return input->extract_selection(probe.target.selection);
  }
  if (probe.options.attr != "scaled_encoders") {
    return ensembles_[ensemble].input.extract_selection(probe.target.selection);
  }
  const Index encoder_matrix = ensembles_[ensemble].encoder_matrix;
  return encoder_matrix == invalid_index
             ? LinearCombination::from_slice(
                   emitter_.add_constant(model_.ensembles[ensemble].compute_scaled_encoders()))
             : emit_snapshot(encoder_matrix, probe);
}

LinearCombination Lowering::lower_connection_probe(const ProbeData& probe) {
  const Index id = probe.target.id;
  const ConnectionData& connection = graph_.connections[id];
  if (probe.options.attr == "weights") {
    if (connection.is_plastic()) {
      return emit_snapshot(plan_.connection_matrices[id], probe);
    }
    const Array weights = model_.connections[id].compute_weights();
    if (weights.size() != count_elements(probe.shape)) {
      throw ModelError(probe.make_diagnostic(
          ErrorCode::checkpoint_mismatch,
          fmt::format(
              "the loaded weights are {}, expected {}; set writable = true on the connection",
              format_shape(weights.shape()), format_shape(probe.shape))));
    }
    return LinearCombination::from_slice(emitter_.add_constant(weights));
  }
  if (probe.options.attr == "input") {
    const Port& pre = connection.pre;
    return get_port_output(
        {connection.decoded ? Kind::neurons : pre.kind, pre.id, 0, probe.target.selection});
  }
  const Synapse& synapse = connection.options.synapse;
  const SignalSlice output =
      emitter_.apply_synapse(connections_[id].output, synapse,
                             "probes/" + probe.path + "/" + synapse.to_string() + " of output");
  // As in Nengo, a filter reads another filter's output with a one-step delay, although an
  // unfiltered probe does not.
  const bool is_delayed = synapse && probe.options.synapse;
  return LinearCombination::from_slice(is_delayed ? output.to_delayed() : output)
      .extract_selection(probe.target.selection);
}

LinearCombination Lowering::lower_rule_probe(const ProbeData& probe) {
  const Port& target = probe.target;
  const RuleValues& rule = rules_.at({target.id, target.rule});
  const LearnOp& learn_op = *plan_.operations[rule.operation].as<LearnOp>();
  const LearningRuleModel& type =
      *graph_.connections[target.id].options.learning_rule_type.list[target.rule];
  // As in Nengo, a probe's filter reads a rule's state and delta with a one-step delay.
  const bool is_delayed = static_cast<bool>(probe.options.synapse);
  const auto* state = dynamic_cast<const ProbeableState*>(&type);
  if (state != nullptr && probe.options.attr == state->state_name()) {
    const Index size = target.selection.get_source_size();
    auto& mutable_learn_op = std::get<LearnOp>(plan_.operations[rule.operation].action);
    Index& state_signal = is_delayed ? mutable_learn_op.state_before : mutable_learn_op.state_after;
    state_signal = state_signal == invalid_index ? emitter_.add_signal(size).signal : state_signal;
    return LinearCombination::from_slice(SignalSlice{.signal = state_signal, .size = size})
        .extract_selection(target.selection);
  }
  const std::vector<Trace> traces = type.traces();
  const auto trace = std::ranges::find(traces, probe.options.attr, &Trace::name);
  if (trace != traces.end()) {
    return LinearCombination::from_slice(learn_op.traces[trace - traces.begin()])
        .extract_selection(target.selection);
  }
  if (probe.options.attr == "error") {
    return rule.input.extract_selection(target.selection);
  }
  if (probe.options.attr != "delta") {
    return emit_snapshot(learn_op.matrix, probe);
  }
  const LinearCombination delta = emit_snapshot(get_delta_matrix(rule.operation), probe);
  return is_delayed ? LinearCombination::from_slice(
                          emitter_.apply_synapse(delta, 0.0, "probes/" + probe.path + "/delay")
                              .to_delayed())
                    : delta;
}

LinearCombination Lowering::lower_probe_target(Index id) {
  const ProbeData& probe = graph_.probes[id];
  switch (probe.target.kind) {
  case Kind::ensemble:
    return lower_ensemble_probe(id);
  case Kind::neurons:
    return LinearCombination::from_slice(
               export_neuron_variable(probe.target.id, probe.options.attr))
        .extract_selection(probe.target.selection);
  case Kind::connection:
    return lower_connection_probe(probe);
  case Kind::learning_rule:
    return lower_rule_probe(probe);
  default:
    return get_port_output(probe.target);
  }
}

void Lowering::lower_probe(Index id) {
  const ProbeData& probe = graph_.probes[id];
  const Synapse& synapse = probe.options.synapse;
  emitter_.set_owner({Kind::probe, id});
  const SignalSlice value = emitter_.apply_synapse(
      lower_probe_target(id), synapse, "probes/" + probe.path + "/" + synapse.to_string());
  const auto* writer =
      plan_.operations.empty() ? nullptr : plan_.operations.back().as<SnapshotOp>();
  plan_.probes.push_back({.slice = synapse ? value.to_delayed() : value,
                          .sampling = Sampling(probe.options.sample_every, graph_.settings.dt),
                          .is_snapshot = writer != nullptr && writer->out == value.signal,
                          .is_recorded = *probe.options.record});
}

} // namespace nef
