#include "framework/graph/resolve.hpp"
#include "framework/plan/lowering.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace nef {
namespace {

/// The indices of the operations that read and that update one matrix.
struct MatrixUsers {
  std::vector<Index> readers;
  std::vector<Index> writers;
};

std::map<Index, MatrixUsers> find_matrix_users(const Plan& plan) {
  std::map<Index, MatrixUsers> users_by_matrix;
  for (Index id = 0; id < std::ssize(plan.operations); ++id) {
    const Operation& operation = plan.operations[id];
    if (const auto* learn_op = operation.as<LearnOp>()) {
      users_by_matrix[learn_op->matrix].writers.push_back(id);
    } else if (const auto* product = operation.as<MatrixOp>()) {
      users_by_matrix[product->matrix].readers.push_back(id);
    } else if (const auto* snapshot = operation.as<SnapshotOp>()) {
      users_by_matrix[snapshot->matrix].readers.push_back(id);
    }
  }
  return users_by_matrix;
}

/// Orders `writer` after each of `readers` in the same step, and before them in the next step.
void add_read_write_orderings(Plan& plan, const std::vector<Index>& readers, Index writer) {
  for (const Index reader : readers) {
    plan.orderings.push_back({reader, writer, false});
    plan.orderings.push_back({writer, reader, true});
  }
}

Array gather_matrix_rows(const Array& matrix, const Selection& rows) {
  Array result = Array::zeros({rows.size(), matrix.cols()});
  const Rows out = result.edit_matrix();
  for (Index row = 0; row < out.rows; ++row) {
    std::ranges::copy(matrix.matrix()[rows[row]], out[row].begin());
  }
  return result;
}

} // namespace

/// Returns the summed input of a learning rule. A decoded error for weights onto neurons is
/// multiplied by post's scaled encoders.
SignalSlice Lowering::lower_rule_input(Index connection, Index rule) {
  const ConnectionData& data = graph_.connections[connection];
  LinearCombination& input = rules_[{connection, rule}].input;
  input.size = get_rule_input_size(graph_, data, rule);
  if (input.size == 0) {
    return {};
  }
  const SignalSlice summed_input = emitter_.make_contiguous(input);
  input = LinearCombination::from_slice(summed_input);
  if (data.options.learning_rule_type.list[rule]->input() != RuleInput::decoded_error ||
      !has_post_neuron_rows(data)) {
    return summed_input;
  }
  const LinearCombination error = data.full_weights ? input.scatter_to(data.post.selection) : input;
  const Index encoder_matrix = ensembles_[data.post.id].encoder_matrix;
  if (encoder_matrix != invalid_index) {
    const SignalSlice encoded =
        emitter_.emit_matrix_product(emitter_.make_contiguous(error), encoder_matrix);
    return emitter_.make_contiguous(
        LinearCombination::from_slice(encoded).extract_selection(get_target_selection(data)));
  }
  const Array encoders = model_.ensembles[data.post.id].compute_scaled_encoders();
  return emitter_.make_contiguous(
      emitter_.apply_weights(error, gather_matrix_rows(encoders, get_target_selection(data))));
}

void Lowering::lower_rule(Index connection, Index rule) {
  const ConnectionData& data = graph_.connections[connection];
  const LearningRuleType& type = data.options.learning_rule_type.list[rule];
  const bool learns_encoders = type->learns() == Learns::encoders;
  emitter_.set_owner({Kind::learning_rule, connection});

  LearnOp learn_op{.rule = rule, .type = type, .in = lower_rule_input(connection, rule)};
  if (learns_encoders) {
    const Tuning& tuning = model_.ensembles[data.post.id];
    learn_op.matrix = ensembles_[data.post.id].encoder_matrix;
    learn_op.columns = data.post.selection;
    learn_op.encoder_scale = tuning.gain;
    for (double& scale : learn_op.encoder_scale.edit()) {
      scale /= tuning.radius;
    }
  } else {
    learn_op.matrix = plan_.connection_matrices[connection];
    learn_op.columns = Selection({}, data.weight_shape.cols);
  }
  const auto get_trace_source = [&](Side side) {
    if (side == Side::pre) {
      return learns_encoders ? ensembles_[data.post.id].input.extract_selection(data.post.selection)
                             : LinearCombination::from_slice(connections_[connection].matrix_input);
    }
    const LinearCombination neurons =
        LinearCombination::from_slice(export_neuron_variable(data.post.id, "output"));
    return learns_encoders ? neurons : neurons.extract_selection(get_target_selection(data));
  };
  for (const Trace& trace : type->traces()) {
    learn_op.traces.push_back(
        emitter_.apply_synapse(get_trace_source(trace.side), trace.synapse,
                               fmt::format("{}/rule{}/{}", data.path, rule, trace.name)));
  }
  rules_[{connection, rule}].operation = emitter_.add(std::move(learn_op));
}

Index Lowering::get_delta_matrix(Index operation) {
  auto& learn_op = std::get<LearnOp>(plan_.operations[operation].action);
  if (learn_op.delta == invalid_index) {
    learn_op.delta = emitter_.add_plastic_matrix(
        Array::zeros(plan_.matrices[learn_op.matrix].values.shape()), {});
    plan_.matrices[learn_op.delta].has_sparse_input =
        plan_.matrices[learn_op.matrix].has_sparse_input;
  }
  return learn_op.delta;
}

/// Orders each step's matrix updates after all reads of the matrix. A single rule updates the
/// matrix in place. Several rules, or one whose delta is probed, write to separate delta matrices
/// that a CommitOp applies, so that each rule reads the same weights.
void Lowering::order_learning() {
  std::map<Index, MatrixUsers> users_by_matrix = find_matrix_users(plan_);
  for (const auto& [matrix, matrix_users] : users_by_matrix) {
    if (matrix_users.writers.empty()) {
      continue;
    }
    const Index first = matrix_users.writers.front();
    if (matrix_users.writers.size() == 1 &&
        plan_.operations[first].as<LearnOp>()->delta == invalid_index) {
      add_read_write_orderings(plan_, matrix_users.readers, first);
      std::get<LearnOp>(plan_.operations[first].action).is_sparsely_read =
          std::ranges::all_of(matrix_users.readers, [&](Index reader) {
            const auto* product = plan_.operations[reader].as<MatrixOp>();
            return product != nullptr && plan_.signals[product->in.signal].is_sparse;
          });
      continue;
    }
    CommitOp commit{.matrix = matrix};
    std::vector<Index> predecessors = matrix_users.readers;
    for (const Index writer : matrix_users.writers) {
      commit.deltas.push_back(get_delta_matrix(writer));
      predecessors.push_back(writer);
      for (const Index probe : users_by_matrix[commit.deltas.back()].readers) {
        plan_.orderings.push_back({writer, probe, false});
        predecessors.push_back(probe);
      }
    }
    emitter_.set_owner(plan_.operations[first].owner);
    add_read_write_orderings(plan_, predecessors, emitter_.add(std::move(commit)));
  }
}

} // namespace nef
