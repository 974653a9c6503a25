#include "framework/kernels/training_kernels.hpp"
#include "framework/training/layer.hpp"

namespace nef::train {
namespace {

template <class T> class SumLayer final : public Layer<T> {
public:
  SumLayer(const SumOp& op, const LayerContext<T>& context) {
    Tape<T>& tape = context.tape;
    for (const SignalTerm& term : op.terms) {
      if (context.problem.storage_aliases[term.source.signal].storage_signal ==
          term.source.signal) {
        const SignalSlice destination =
            tape.get_full_slice(op.out).get_subslice(term.offset, term.source.size);
        terms_.push_back({tape.get_values(term.source), tape.get_values(destination),
                          tape.get_gradients(term.source), tape.get_gradients(destination),
                          static_cast<T>(term.scale)});
      }
    }
  }

  bool is_empty() const { return terms_.empty(); }

  void forward(StepRange steps) override {
    for (const TermViews& term : terms_) {
      kernels_.add_scaled(term.source[steps], term.scale, term.destination[steps]);
    }
  }

  void backward(StepRange steps) override {
    for (const TermViews& term : terms_) {
      if (term.source_gradient) {
        kernels_.add_scaled(term.destination_gradient[steps], term.scale,
                            term.source_gradient[steps]);
      }
    }
  }

private:
  struct TermViews {
    TapeView<T> source;
    TapeView<T> destination;
    TapeView<T> source_gradient;
    TapeView<T> destination_gradient;
    T scale;
  };

  ElementKernels<T> kernels_ = get_element_kernels(T{});
  std::vector<TermViews> terms_;
};

template <class T> class ScaleLayer final : public Layer<T> {
public:
  ScaleLayer(const ScaleOp& op, Tape<T>& tape)
      : buffers_(tape, op.in, op.out),
        factors_(op.factors.values().begin(), op.factors.values().end()) {}

  void forward(StepRange steps) override { add_scaled(buffers_.in[steps], buffers_.out[steps]); }
  void backward(StepRange steps) override {
    add_scaled(buffers_.out_gradient[steps], buffers_.in_gradient[steps]);
  }

private:
  void add_scaled(RowsOf<T> source, RowsOf<T> destination) const {
    kernels_.add_product(source, {factors_.data(), source.rows, source.cols, 0}, destination);
  }

  ElementKernels<T> kernels_ = get_element_kernels(T{});
  LayerBuffers<T> buffers_;
  std::vector<T> factors_;
};

template <class T> class MatrixLayer final : public Layer<T> {
public:
  MatrixLayer(const MatrixOp& op, const LayerContext<T>& context)
      : buffers_(context.tape, op.in, op.out), in_slopes_(context.tape.get_slopes(op.in)),
        weights_(context.weights[op.matrix].get_view()),
        parameter_(context.problem.plan.matrices[op.matrix].is_trainable ? op.matrix
                                                                         : invalid_index) {}

  void forward(StepRange steps) override {
    kernels_.forward(buffers_.in[steps], weights_, buffers_.out[steps], get_direction(steps));
  }

  /// Passes `in_slopes_` so that the kernel can skip neurons whose rate curve has zero slope.
  void backward(StepRange steps) override {
    kernels_.backward(buffers_.out_gradient[steps], weights_, in_slopes_[steps],
                      buffers_.in_gradient[steps], get_direction(steps));
  }

  void accumulate_gradients(Matrices<T>& gradients) override {
    if (parameter_ != invalid_index) {
      kernels_.accumulate_weight_gradient(buffers_.in.rows, buffers_.out_gradient.rows,
                                          gradients[parameter_].get_view());
    }
  }

private:
  static Direction get_direction(StepRange steps) {
    return steps.first % 2 == 0 ? Direction::ascending : Direction::descending;
  }

  ProductKernels<T> kernels_ = get_product_kernels(T{});
  LayerBuffers<T> buffers_;
  TapeView<T> in_slopes_;
  RowsOf<const T> weights_;
  Index parameter_;
};

template <class T> class NeuronLayer final : public Layer<T> {
public:
  NeuronLayer(const NeuronOp& op, const NeuronType& type, Tape<T>& tape)
      : rate_type_(as_rate_type(type)),
        rates_(tape, op.current, find_exported_signal(op, "output")),
        current_copy_(tape, op.current, find_exported_signal(op, "input")),
        slopes_(tape.get_slopes(tape.get_full_slice(find_exported_signal(op, "output")))) {}

  void forward(StepRange steps) override {
    const RowsOf<const T> currents = rates_.in[steps];
    const RowsOf<T> rates = rates_.out[steps];
    const RowsOf<T> slopes = slopes_[steps];
    for (Index row = 0; rates_.out && row < currents.rows; ++row) {
      rate_type_->rates_and_slopes(currents[row], rates[row], slopes[row]);
    }
    if (current_copy_.out) {
      copy_rows(currents, current_copy_.out[steps]);
    }
  }

  void backward(StepRange steps) override {
    if (rates_.out) {
      kernels_.add_product(rates_.out_gradient[steps], slopes_[steps], rates_.in_gradient[steps]);
    }
    if (current_copy_.out) {
      kernels_.add_scaled(current_copy_.out_gradient[steps], 1, current_copy_.in_gradient[steps]);
    }
  }

private:
  static Index find_exported_signal(const NeuronOp& op, const char* name) {
    const auto found =
        std::ranges::find(op.exported_variables, name, &NeuronOp::ExportedVariable::name);
    return found == op.exported_variables.end() ? invalid_index : found->out;
  }

  ElementKernels<T> kernels_ = get_element_kernels(T{});
  NeuronType rate_type_;
  LayerBuffers<T> rates_;
  LayerBuffers<T> current_copy_; ///< Used only if the loss depends on the input currents.
  TapeView<T> slopes_;
};

} // namespace

template <class T>
std::unique_ptr<Layer<T>> make_layer(const Operation& operation, const LayerContext<T>& context) {
  if (const auto* sum = operation.as<SumOp>()) {
    auto layer = std::make_unique<SumLayer<T>>(*sum, context);
    return layer->is_empty() ? nullptr : std::move(layer);
  }
  if (const auto* scale = operation.as<ScaleOp>()) {
    return std::make_unique<ScaleLayer<T>>(*scale, context.tape);
  }
  if (const auto* product = operation.as<MatrixOp>()) {
    return std::make_unique<MatrixLayer<T>>(*product, context);
  }
  if (const auto* neurons = operation.as<NeuronOp>()) {
    return std::make_unique<NeuronLayer<T>>(
        *neurons, context.problem.plan.tunings[operation.owner.id].neuron_type, context.tape);
  }
  return make_adapter_layer(operation, context);
}

template std::unique_ptr<Layer<float>> make_layer(const Operation&, const LayerContext<float>&);
template std::unique_ptr<Layer<double>> make_layer(const Operation&, const LayerContext<double>&);

} // namespace nef::train
