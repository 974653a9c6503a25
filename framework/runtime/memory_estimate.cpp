#include "framework/runtime/memory_estimate.hpp"

#include "framework/core/memory.hpp"
#include "framework/kernels/filter.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace nef {
namespace {

constexpr double bytes_per_double = sizeof(double);
constexpr double bytes_per_object = 1500;
/// The engine stores signals for at least a few steps.
constexpr double bytes_per_signal_element = 6 * bytes_per_double;

double convert_to_double(Index count) { return static_cast<double>(count); }

/// Returns the memory of a sampling-based solve: the Gram matrix and the evaluation points.
double estimate_solve_bytes(const EnsembleData& ensemble) {
  const double neuron_count = convert_to_double(ensemble.n_neurons);
  const double point_count =
      convert_to_double(ensemble.options.n_eval_points.value_or(2 * ensemble.n_neurons + 2500));
  return bytes_per_double * (neuron_count * std::min(neuron_count, point_count) +
                             point_count * convert_to_double(ensemble.dimensions));
}

struct ObjectMemoryUsage {
  const Object* object = nullptr;
  double bytes = 0;

  void update_max(const Object& other, double other_bytes) {
    if (object == nullptr || other_bytes > bytes) {
      *this = {&other, other_bytes};
    }
  }
};

class MemoryEstimate {
public:
  MemoryEstimate(const Graph& graph, Precision precision)
      : graph_(graph),
        bytes_per_scalar_(precision == Precision::single ? sizeof(float) : sizeof(double)) {
    add_objects(graph.nodes);
    add_objects(graph.ensembles);
    add_objects(graph.connections);
    add_objects(graph.probes);
  }

  double get_total_bytes() const { return persistent_bytes_ + max_solve_usage_.bytes; }
  ObjectMemoryUsage get_max_usage() const {
    return max_solve_usage_.bytes > max_object_usage_.bytes ? max_solve_usage_ : max_object_usage_;
  }

private:
  template <class Data> void add_objects(const std::vector<Data>& objects) {
    for (const Data& object : objects) {
      const double bytes = bytes_per_object +
                           object.with_error_context([&] { return estimate_object_bytes(object); });
      persistent_bytes_ += bytes;
      max_object_usage_.update_max(object, bytes);
    }
  }

  static double estimate_object_bytes(const NodeData& node) {
    return bytes_per_signal_element * convert_to_double(node.size_in + node.size_out);
  }

  double estimate_object_bytes(const EnsembleData& ensemble) const {
    const double neuron_count = ensemble.direct ? 0 : convert_to_double(ensemble.n_neurons);
    return (bytes_per_double + bytes_per_scalar_) * neuron_count *
               convert_to_double(ensemble.dimensions + 4) +
           bytes_per_signal_element * convert_to_double(ensemble.dimensions);
  }

  double estimate_object_bytes(const ConnectionData& connection) {
    const Values& transform = connection.options.transform.values();
    const LearningShape& shape = connection.weight_shape;
    double bytes = estimate_filtered_signal_bytes(shape.rows, connection.options.synapse);
    if (connection.decoded) {
      bytes += estimate_decoder_bytes(connection.pre.id, connection.function_size,
                                      connection.options.solver);
    }
    if (connection.is_plastic() || connection.full_weights) {
      bytes +=
          (bytes_per_double + (connection.is_plastic() ? bytes_per_double : bytes_per_scalar_)) *
          convert_to_double(shape.rows) * convert_to_double(shape.cols);
    } else if (transform.distribution() || transform.array().rank() == 2) {
      bytes += (bytes_per_double + bytes_per_scalar_) * convert_to_double(shape.rows) *
               convert_to_double(connection.function_size);
    }
    return bytes;
  }

  double estimate_object_bytes(const ProbeData& probe) {
    const double bytes =
        estimate_filtered_signal_bytes(count_elements(probe.shape), probe.options.synapse);
    return probe.decoded
               ? bytes + estimate_decoder_bytes(probe.target.id, probe.target.selection.size(),
                                                probe.options.solver)
               : bytes;
  }

  /// Returns the memory of a signal of `size` elements and of the filter state of `synapse`.
  double estimate_filtered_signal_bytes(Index size, const Synapse& synapse) {
    const auto [state, is_new] = filter_state_sizes_.try_emplace(synapse.key());
    if (is_new && synapse) {
      state->second = get_filter_state_size(synapse->discretise(graph_.settings.dt), 1);
    }
    return convert_to_double(size) *
           (bytes_per_signal_element + bytes_per_double * convert_to_double(state->second));
  }

  double estimate_decoder_bytes(Index id, Index output_count, const Solver& solver) {
    const EnsembleData& ensemble = graph_.ensembles[id];
    if (solver.name() != "NoSolver") {
      max_solve_usage_.update_max(ensemble, estimate_solve_bytes(ensemble));
    }
    return (bytes_per_double + bytes_per_scalar_) * convert_to_double(ensemble.n_neurons) *
           convert_to_double(output_count);
  }

  const Graph& graph_;
  double bytes_per_scalar_;
  double persistent_bytes_ = 0;
  ObjectMemoryUsage max_object_usage_;
  ObjectMemoryUsage max_solve_usage_;
  /// The filter state size of one channel, by synapse key.
  std::unordered_map<std::string_view, Index> filter_state_sizes_;
};

} // namespace

double estimate_bytes(const Graph& graph, Precision precision) {
  return MemoryEstimate(graph, precision).get_total_bytes();
}

void require_memory(const Graph& graph, Precision precision) {
  const MemoryEstimate estimate(graph, precision);
  if (const auto memory_error = check_available_memory(estimate.get_total_bytes())) {
    const auto [object, bytes] = estimate.get_max_usage();
    throw ModelError(object->make_diagnostic(
        ErrorCode::insufficient_memory,
        fmt::format("the model {}; this object needs the most, {}; reduce its size, and split any "
                    "large ensemble into an EnsembleArray",
                    *memory_error, format_bytes(bytes))));
  }
}

} // namespace nef
