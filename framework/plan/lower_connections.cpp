#include "framework/plan/lowering.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace nef {

/// Returns whether pre or post refers to neurons that NeuronMode::direct removed.
bool Lowering::is_unused(const ConnectionData& connection) const {
  const auto has_removed_neurons = [&](const Port& port) {
    return port.kind == Kind::neurons && graph_.ensembles[port.id].direct;
  };
  return has_removed_neurons(connection.pre) || has_removed_neurons(connection.post);
}

Lowering::InputTarget Lowering::get_target(const ConnectionData& connection) {
  const Port& post = connection.post;
  return {connection.full_weights ? Kind::neurons : post.kind, post.id, post.rule,
          connection.full_weights};
}

Selection Lowering::get_target_selection(const ConnectionData& connection) {
  return connection.full_weights ? Selection({}, connection.weight_shape.rows)
                                 : connection.post.selection;
}

void Lowering::declare_filters() {
  for (const ConnectionData& connection : graph_.connections) {
    const Synapse& synapse = connection.options.synapse;
    if (!synapse || is_unused(connection)) {
      continue;
    }
    const Selection target_selection = get_target_selection(connection);
    SharedFilter& filter =
        filters_
            .try_emplace({get_target(connection), synapse.key()},
                         SharedFilter{target_selection[0], target_selection[0], synapse})
            .first->second;
    for (const Selection::Span& span : target_selection.get_spans()) {
      filter.start = std::min(filter.start, span.start);
      filter.stop = std::max(filter.stop, span.start + span.size);
    }
  }
  std::map<std::string, Index> name_counts;
  for (auto& [key, filter] : filters_) {
    const InputTarget& target = key.first;
    const std::string name_prefix = target.kind == Kind::learning_rule
                                        ? fmt::format("rule{}/", target.rule)
                                    : target.skips_gain            ? "current/"
                                    : target.kind == Kind::neurons ? "neurons/"
                                                                   : "";
    std::string name = fmt::format("{}/{}{}", graph_.get_object(target.kind, target.id).path,
                                   name_prefix, filter.synapse.to_string());
    if (const Index occurrence = ++name_counts[name]; occurrence > 1) {
      name += fmt::format("#{}", occurrence);
    }
    emitter_.set_owner({target.kind, target.id});
    filter.input.size = filter.stop - filter.start;
    filter.out = emitter_.add_filter_signal(filter.input.size, std::move(name));
    add_to_target(target, {filter.stop, {{filter.start, filter.out.to_delayed()}}});
  }
}

void Lowering::add_to_target(const InputTarget& target, const LinearCombination& value) {
  if (target.kind == Kind::ensemble) {
    ensembles_[target.id].input.add(value);
  } else if (target.kind == Kind::neurons) {
    EnsembleValues& ensemble = ensembles_[target.id];
    (target.skips_gain ? ensemble.current : ensemble.pre_gain_input).add(value);
  } else if (target.kind == Kind::learning_rule) {
    rules_[{target.id, target.rule}].input.add(value);
  } else {
    const std::vector<Index>& boundaries = order_.get_boundaries(target.id);
    for (const SignalTerm& term : value.terms) {
      const auto [first, last] =
          order_.find_partition_range(target.id, term.offset, term.source.size);
      for (Index partition = first; partition < last; ++partition) {
        SignalTerm clipped_term = clip_term(term, boundaries[partition], boundaries[partition + 1]);
        clipped_term.offset -= boundaries[partition];
        nodes_[target.id][partition].terms.push_back(clipped_term);
      }
    }
  }
}

/// Returns the value of a non-decoded connection after its function and before its transform.
LinearCombination Lowering::lower_function(const ConnectionData& connection) {
  LinearCombination value = get_port_output(connection.pre);
  if (!connection.options.function) {
    return value;
  }
  const SignalSlice in = emitter_.make_contiguous(std::move(value));
  const SignalSlice out = emitter_.add_signal(connection.function_size);
  emitter_.add(FunctionOp{in, out.signal, connection.options.function});
  return LinearCombination::from_slice(out);
}

LinearCombination Lowering::lower_weights(Index id) {
  const ConnectionData& connection = graph_.connections[id];
  const BuiltConnection& built = model_.connections[id];
  const auto lower_input = [&] {
    return connection.decoded
               ? LinearCombination::from_slice(export_neuron_variable(connection.pre.id, "output"))
               : lower_function(connection);
  };
  if (connection.is_plastic()) {
    const Index matrix = emitter_.add_plastic_matrix(built.weights, connection.path + "/weights");
    plan_.matrices[matrix].is_trainable = connection.options.trainable.value_or(false);
    plan_.connection_matrices[id] = matrix;
    connections_[id].matrix_input = emitter_.make_contiguous(lower_input());
    return LinearCombination::from_slice(
        emitter_.emit_matrix_product(connections_[id].matrix_input, matrix));
  }
  if (built.weights.has_value()) {
    return emitter_.apply_weights(lower_input(), built.weights);
  }
  if (connection.decoded) {
    return emitter_.apply_weights(emit_decode(connection.pre.id, built.decoders), built.transform);
  }
  if (connection.options.transform.dense()) {
    return emitter_.apply_weights(lower_input(), built.transform);
  }
  const SignalSlice in = emitter_.make_contiguous(lower_input());
  const SignalSlice out = emitter_.add_signal(connection.post.selection.size());
  emitter_.add(TransformOp{in, out.signal, connection.options.transform.type(), built.transform});
  return LinearCombination::from_slice(out);
}

void Lowering::lower_connection(Index id) {
  const ConnectionData& connection = graph_.connections[id];
  if (is_unused(connection)) {
    return;
  }
  LinearCombination value = lower_weights(id);
  const LinearCombination scattered_value = value.scatter_to(get_target_selection(connection));
  if (const Synapse& synapse = connection.options.synapse) {
    SharedFilter& filter = filters_.at({get_target(connection), synapse.key()});
    filter.input.add(scattered_value, -filter.start);
  } else {
    add_to_target(get_target(connection), scattered_value);
  }
  if (connections_[id].is_probed) {
    connections_[id].output = std::move(value);
  }
}

void Lowering::emit_filters() {
  for (const auto& [key, filter] : filters_) {
    emitter_.set_owner({key.first.kind, key.first.id});
    emitter_.emit_filter(filter.out, filter.input, filter.synapse);
  }
}

} // namespace nef
