#include "framework/plan/lowering.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

namespace nef {

void Lowering::lower_node(Index id, Index partition) {
  const NodeData& node = graph_.nodes[id];
  LinearCombination& value = nodes_[id][partition];
  if (node.is_passthrough()) {
    value = emitter_.merge_overlapping_terms(std::move(value));
    return;
  }
  if (const auto* constant = std::get_if<Array>(&node.output)) {
    value = LinearCombination::from_slice(emitter_.add_constant(*constant));
    return;
  }
  value.size = node.size_in;
  const SignalSlice in =
      node.size_in > 0 ? emitter_.make_contiguous(std::move(value)) : SignalSlice{};
  const SignalSlice out = emitter_.add_signal(node.size_out);
  if (const auto* function = std::get_if<Function>(&node.output)) {
    emitter_.add(FunctionOp{in, out.signal, *function});
  } else {
    emitter_.add(ProcessOp{in, out.signal, std::get<Process>(node.output),
                           node.make_noise_stream(model_.seed).child("output")});
  }
  value = LinearCombination::from_slice(out);
}

void Lowering::declare_learned_encoders(const NamedArrays* saved) {
  const auto declare_encoders = [&](Index id, const Array& encoders, const std::string& name) {
    if (ensembles_[id].encoder_matrix == invalid_index) {
      ensembles_[id].encoder_matrix = emitter_.add_plastic_matrix(encoders, name);
    }
  };
  const auto get_encoders_key = [&](Index id) {
    return graph_.ensembles[id].path + "/scaled_encoders";
  };
  for (Index id = 0; saved != nullptr && id < std::ssize(graph_.ensembles); ++id) {
    const auto found = saved->find(get_encoders_key(id));
    if (found == saved->end() || graph_.ensembles[id].direct) {
      continue;
    }
    const Shape& shape = model_.ensembles[id].encoders.shape();
    if (found->second.shape() != shape || !found->second.is_finite()) {
      throw ModelError(graph_.ensembles[id].make_diagnostic(
          found->second.shape() != shape ? ErrorCode::checkpoint_mismatch : ErrorCode::not_finite,
          fmt::format("the saved encoders must be {} of finite values, not {}", format_shape(shape),
                      found->second.shape() != shape ? format_shape(found->second.shape())
                                                     : "infinite or NaN")));
    }
    declare_encoders(id, found->second, found->first);
  }
  for (const ConnectionData& connection : graph_.connections) {
    for (const LearningRuleType& rule : connection.options.learning_rule_type.list) {
      if (rule->learns() == Learns::encoders) {
        const Index id = connection.post.id;
        declare_encoders(id, model_.ensembles[id].compute_scaled_encoders(), get_encoders_key(id));
      }
    }
  }
}

/// Adds the bias, and the encoded `in` if it is set, to the neuron input as matrix products.
void Lowering::unfold_tuning(Index id, const SignalSlice& in) {
  const EnsembleData& ensemble = graph_.ensembles[id];
  const Tuning& tuning = model_.ensembles[id];
  EnsembleValues& values = ensembles_[id];
  const auto is_trainable = [&](const char* name) {
    return std::ranges::contains(ensemble.options.trainable, name);
  };
  const auto emit_product = [&](const SignalSlice& factor, const Array& weights, const char* name) {
    const Index matrix = emitter_.add_plastic_matrix(weights, ensemble.path + "/" + name);
    plan_.matrices[matrix].is_trainable = is_trainable(name);
    return LinearCombination::from_slice(emitter_.emit_matrix_product(factor, matrix));
  };
  values.current.add(emit_product(emitter_.add_constant(1.0), tuning.bias, "bias"));
  plan_.matrices.back().biased_ensemble = id;
  if (values.encoder_matrix != invalid_index) {
    plan_.matrices[values.encoder_matrix].is_trainable = is_trainable("encoders");
  } else if (in) {
    values.pre_gain_input.add(
        emit_product(in, tuning.encoders, "encoders").scale_by(1 / tuning.radius));
  }
}

LinearCombination Lowering::emit_noise(const EnsembleData& ensemble, Index size) {
  const SignalSlice noise = emitter_.add_signal(size);
  emitter_.add(ProcessOp{{},
                         noise.signal,
                         ensemble.options.noise,
                         ensemble.make_noise_stream(model_.seed).child("noise"),
                         ensemble.direct});
  return LinearCombination::from_slice(noise);
}

void Lowering::lower_ensemble(Index id) {
  const EnsembleData& ensemble = graph_.ensembles[id];
  EnsembleValues& values = ensembles_[id];
  if (ensemble.direct) {
    if (ensemble.options.noise) {
      values.noiseless_input = values.input;
      values.input.add(emit_noise(ensemble, ensemble.dimensions));
    }
    values.input = emitter_.merge_overlapping_terms(std::move(values.input));
    return;
  }
  NeuronOp neurons{.initial_state_stream =
                       ensemble.make_random_stream(model_.seed).child("initial_state"),
                   .noise_stream = ensemble.make_noise_stream(model_.seed)};
  if (!values.input.terms.empty()) {
    const SignalSlice in = emitter_.make_contiguous(std::move(values.input));
    values.input = LinearCombination::from_slice(in);
    neurons.represented_input = in;
    if (values.encoder_matrix == invalid_index) {
      neurons.in = in;
    } else {
      values.current.add(
          LinearCombination::from_slice(emitter_.emit_matrix_product(in, values.encoder_matrix)));
    }
  }
  if (ensemble_form_ == EnsembleForm::unfolded) {
    unfold_tuning(id, std::exchange(neurons.in, {}));
  }
  values.current.add(emitter_.apply_weights(values.pre_gain_input, model_.ensembles[id].gain));
  if (ensemble.options.noise) {
    values.current.add(emit_noise(ensemble, ensemble.n_neurons));
  }
  if (!values.current.terms.empty()) {
    neurons.current = emitter_.make_contiguous(std::move(values.current));
  }
  values.operation = emitter_.add(std::move(neurons));
}

/// Returns the selected output of a node, of neurons, or of a Direct ensemble.
LinearCombination Lowering::get_port_output(const Port& port) {
  if (port.kind == Kind::ensemble) {
    return ensembles_[port.id].input.extract_selection(port.selection);
  }
  if (port.kind == Kind::neurons) {
    return LinearCombination::from_slice(export_neuron_variable(port.id, "output"))
        .extract_selection(port.selection);
  }
  const std::vector<Index>& boundaries = order_.get_boundaries(port.id);
  LinearCombination result{port.selection.size()};
  for (const Selection::Span& span : port.selection.get_spans()) {
    const auto [first, last] = order_.find_partition_range(port.id, span.start, span.size);
    for (Index partition = first; partition < last; ++partition) {
      result.add(
          nodes_[port.id][partition].extract_range(span.start - boundaries[partition], span.size),
          span.position);
    }
  }
  return result;
}

LinearCombination Lowering::emit_decode(Index ensemble, const Array& decoders) {
  if (ensemble_form_ == EnsembleForm::unfolded) {
    return emitter_.apply_weights(
        LinearCombination::from_slice(export_neuron_variable(ensemble, "output")), decoders);
  }
  const Index output_count = decoders.rows();
  const Index partition_count =
      (decoders.cols() - 1) / get_neurons_per_partition(graph_.ensembles[ensemble].dimensions) + 1;
  auto& decoded_outputs =
      std::get<NeuronOp>(plan_.operations[ensembles_[ensemble].operation].action).decoded_outputs;
  auto found = std::ranges::find_if(decoded_outputs, [&](const NeuronOp::DecodedOutput& output) {
    return output.decoders.values().data() == decoders.values().data();
  });
  if (found == decoded_outputs.end()) {
    found = decoded_outputs.insert(
        found, {decoders, emitter_.add_signal(partition_count * output_count).signal});
    plan_.signals.back().owner = {Kind::ensemble, ensemble};
  }
  LinearCombination result{output_count};
  for (Index partition = 0; partition < partition_count; ++partition) {
    result.terms.push_back({.source = {found->out, partition * output_count, output_count}});
  }
  return result;
}

SignalSlice Lowering::export_neuron_variable(Index ensemble, const std::string& name) {
  const EnsembleData& data = graph_.ensembles[ensemble];
  auto& exported_variables =
      std::get<NeuronOp>(plan_.operations[ensembles_[ensemble].operation].action)
          .exported_variables;
  auto found = std::ranges::find(exported_variables, name, &NeuronOp::ExportedVariable::name);
  if (found == exported_variables.end()) {
    found = exported_variables.insert(found, {name, emitter_.add_signal(data.n_neurons).signal});
    plan_.signals.back().owner = {Kind::ensemble, ensemble};
    plan_.signals.back().is_sparse = name == "output" && data.options.neuron_type->spiking();
  }
  return {.signal = found->out, .size = data.n_neurons};
}

} // namespace nef
