#include "framework/plan/lowering.hpp"

namespace nef {

Lowering::Lowering(const BuiltModel& model, const NamedArrays* saved, EnsembleForm ensemble_form)
    : model_(model), graph_(*model.graph), ensemble_form_(ensemble_form), order_(graph_),
      emitter_(plan_, graph_.settings.dt), nodes_(graph_.nodes.size()),
      connections_(graph_.connections.size()) {
  for (Index id = 0; id < std::ssize(graph_.nodes); ++id) {
    const std::vector<Index>& boundaries = order_.get_boundaries(id);
    for (std::size_t partition = 1; partition < boundaries.size(); ++partition) {
      nodes_[id].push_back({boundaries[partition] - boundaries[partition - 1]});
    }
  }
  for (const EnsembleData& ensemble : graph_.ensembles) {
    ensembles_.push_back({{ensemble.dimensions}, {ensemble.n_neurons}, {ensemble.n_neurons}});
  }
  for (const ProbeData& probe : graph_.probes) {
    if (probe.target.kind == Kind::connection) {
      connections_[probe.target.id].is_probed = true;
    }
  }
  plan_.dt = graph_.settings.dt;
  plan_.objects[Kind::node].assign_range(graph_.nodes);
  plan_.objects[Kind::ensemble].assign_range(graph_.ensembles);
  plan_.objects[Kind::connection].assign_range(graph_.connections);
  plan_.objects[Kind::probe].assign_range(graph_.probes);
  plan_.tunings = model.ensembles;
  plan_.connection_matrices.assign(graph_.connections.size(), invalid_index);
  declare_learned_encoders(saved);
  declare_filters();
}

Plan Lowering::finish() && {
  for (const StepOrder::Item& item : order_.get_items()) {
    emitter_.set_owner({item.kind, item.id});
    if (item.kind == Kind::node) {
      lower_node(item.id, item.partition);
    } else if (item.kind == Kind::ensemble) {
      lower_ensemble(item.id);
    } else {
      lower_connection(item.id);
    }
  }
  emit_filters();
  for (Index id = 0; id < std::ssize(graph_.connections); ++id) {
    const Index rule_count = std::ssize(graph_.connections[id].options.learning_rule_type.list);
    for (Index rule = 0; rule < rule_count; ++rule) {
      lower_rule(id, rule);
    }
  }
  for (Index id = 0; id < std::ssize(graph_.probes); ++id) {
    lower_probe(id);
  }
  order_learning();
  order_callbacks();
  return std::move(plan_);
}

/// Orders all callbacks into one loop, in step order, because they may share hidden state.
void Lowering::order_callbacks() {
  std::vector<Index> callbacks;
  for (Index id = 0; id < std::ssize(plan_.operations); ++id) {
    if (plan_.operations[id].has_callback()) {
      callbacks.push_back(id);
    }
  }
  for (std::size_t i = 0; i < callbacks.size(); ++i) {
    const bool is_last = i + 1 == callbacks.size();
    plan_.orderings.push_back({callbacks[i], callbacks[is_last ? 0 : i + 1], is_last});
  }
}

Plan lower(const BuiltModel& model, const NamedArrays* saved, EnsembleForm ensemble_form) {
  return Lowering(model, saved, ensemble_form).finish();
}

Plan make_plan(const BuiltModel& model, const NamedArrays* saved, EnsembleForm ensemble_form) {
  Plan plan = lower(model, saved, ensemble_form);
  schedule(plan, prune(plan), ensemble_form);
  assign_frame_layout(plan);
  return plan;
}

} // namespace nef
