#include "solvers/sampled_solver.hpp"

#include <nef/solvers.hpp>

#include <fmt/core.h>

#include <algorithm>

namespace nef {
namespace {

/// Returns whether `values` is a scalar, which is broadcast, or has `shape`. A vector is treated as
/// one column.
bool matches_decoder_shape(const Array& values, const Shape& shape) {
  return values.rank() == 0 || (values.rank() <= 2 && Shape{values.rows(), values.cols()} == shape);
}

Array copy_provided_decoders(const NoSolver& solver, DecodingProblem& problem) {
  const Array values = solver.values.has_value() ? solver.values : Array(0.0);
  Array decoders = Array::zeros({problem.n_outputs(), problem.n_neurons()});
  for (const Target& target : problem.targets()) {
    const Shape shape{problem.n_neurons(), target.size};
    if (!matches_decoder_shape(values, shape)) {
      throw target.make_error(ErrorCode::shape_mismatch,
                              fmt::format("NoSolver's values are {}, but must be {}: provide one "
                                          "row per neuron and one column per decoded value",
                                          format_shape(values.shape()), format_shape(shape)));
    }
    const Array expanded_values =
        values.rank() == 0 ? Array::filled(shape, values[0]) : values.reshape(shape);
    std::ranges::copy(expanded_values.transpose().values(),
                      &decoders.edit_matrix()(target.first_output, 0));
  }
  return decoders;
}

class ProvidedDecoderSolver : public SampledSolver<NoSolver> {
public:
  using SampledSolver::SampledSolver;

  bool fits_targets() const override { return false; }
};

} // namespace

void NoSolver::declare(Parameters& parameters) {
  parameters.add("values", values, "The decoders, with one row per neuron. Defaults to zeros.");
  declare_weights(parameters, weights);
}

std::shared_ptr<const SolverModel> NoSolver::make() const {
  return std::make_shared<const ProvidedDecoderSolver>(*this, copy_provided_decoders,
                                                       FullWeights::from_decoders);
}

} // namespace nef
