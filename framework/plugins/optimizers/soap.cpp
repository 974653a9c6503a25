#include "framework/plugins/optimizers/optimizer_model.hpp"
#include "framework/plugins/optimizers/orthonormal.hpp"

#include <bit>
#include <numeric>

namespace nef {
namespace {

using train::Matrix;
using train::StridedMatrixView;

template <class T> StridedMatrixView<T> to_strided_view(const Matrix<T>& matrix) {
  return StridedMatrixView<T>::from_rows(matrix.get_view());
}

template <class T>
void multiply(StridedMatrixView<T> a, const Matrix<T>& b, Matrix<T>& out, bool accumulate = false) {
  train::get_product_kernels(T{}).multiply_dense(a, b.get_view(), out.get_view(), accumulate);
}

/// An approximate eigenbasis of the gradient's second moments, for the input or output axis of a
/// matrix. Gradients are nearly uncorrelated in this basis.
template <class T> class Basis {
public:
  /// A `size` of 0 represents the identity basis, with no rotation.
  explicit Basis(Index size) : moments_(size, size), rows_(size, size), columns_(size, size) {
    for (Index i = 0; i < size; ++i) {
      rows_.get_view()(i, i) = columns_.get_view()(i, i) = 1;
    }
  }

  explicit operator bool() const { return rows_.rows() > 0; }
  /// Return the basis vectors as the rows or the columns of a matrix.
  const Matrix<T>& get_row_vectors() const { return rows_; }
  const Matrix<T>& get_column_vectors() const { return columns_; }

  /// Updates the second moments to `decay_rate * moments + samples^T * samples`.
  void accumulate_moments(const Matrix<T>& samples, double decay_rate) {
    train::get_element_kernels(T{}).scale(static_cast<T>(decay_rate), moments_.get_view());
    multiply(to_strided_view(samples).transpose(), samples, moments_, true);
  }

  /// Runs one step of subspace iteration toward the eigenvectors of the moments, sorted by
  /// descending variance. Returns the previous index of each new basis vector.
  std::vector<Index> update_vectors() {
    const Index size = rows_.rows();
    const RowsOf<T> rows = rows_.get_view();
    Matrix<T> projected_basis(size, size);
    multiply(to_strided_view(rows_), moments_, projected_basis);
    std::vector<double> variances(size);
    for (Index i = 0; i < size; ++i) {
      variances[i] =
          std::inner_product(&rows(i, 0), &rows(i, size), &projected_basis.get_view()(i, 0), 0.0);
    }
    std::vector<Index> order(size);
    std::iota(order.begin(), order.end(), 0);
    std::ranges::stable_sort(order, std::greater(), [&](Index i) { return variances[i]; });
    if (size == 0 || !(variances[order[0]] > 0)) {
      return order;
    }
    // Add epsilon times the old basis, to preserve the vectors along which all gradients are zero.
    const auto kernels = train::get_element_kernels(T{});
    kernels.scale(static_cast<T>(1 / variances[order[0]]), projected_basis.get_view());
    kernels.add_scaled(rows, std::numeric_limits<T>::epsilon(), projected_basis.get_view());
    for (Index i = 0; i < size; ++i) {
      std::ranges::copy(projected_basis.get_view()[order[i]], rows[i].begin());
    }
    orthonormalize_rows(rows);
    train::copy_transposed(rows, columns_.get_view());
    return order;
  }

  void add_state(const std::string& side, std::vector<typename Stepper<T>::State>& state) {
    if (*this) {
      state.push_back({side + "_moments", moments_.get_view()});
      state.push_back({side + "_basis", rows_.get_view()});
      state.push_back({side + "_basis_transposed", columns_.get_view()});
    }
  }

private:
  Matrix<T> moments_;
  Matrix<T> rows_;
  Matrix<T> columns_;
};

/// Stores both Adam moments in eigenbasis coordinates.
template <class T> class SOAPStepper final : public Stepper<T> {
public:
  SOAPStepper(const SOAP& settings, Index rows, Index cols)
      : settings_(settings), input_basis_(get_basis_size(rows)),
        output_basis_(get_basis_size(cols)), mean_(rows, cols), mean_square_(rows, cols),
        working_gradient_(rows, cols), scratch_(rows, cols),
        transposed_(input_basis_ ? cols : 0, rows) {}

  void step(const ParameterUpdate<T>& update) override {
    train::copy_rows(update.gradient, working_gradient_.get_view());
    accumulate_moments();
    // The bases change fastest early in training, so also update them at powers of two.
    if (update.number % settings_.refresh == 0 ||
        (update.number < settings_.refresh && std::has_single_bit<std::size_t>(update.number))) {
      update_bases(update.number);
    }
    const train::ElementKernels<T> kernels = train::get_element_kernels(T{});
    const train::AdamCoefficients coefficients =
        compute_adam_coefficients(settings_, update.number, update.learning_rate);
    rotate(working_gradient_, RotationDirection::to_eigenbasis);
    scratch_.clear();
    kernels.apply_adam_update(coefficients, working_gradient_.get_view(), mean_.get_view(),
                              mean_square_.get_view(), scratch_.get_view());
    std::swap(working_gradient_, scratch_);
    rotate(working_gradient_, RotationDirection::from_eigenbasis);
    kernels.scale(static_cast<T>(coefficients.decay_factor), update.values);
    kernels.add_scaled(working_gradient_.get_view(), 1, update.values);
  }

  std::vector<typename Stepper<T>::State> state() override {
    std::vector<typename Stepper<T>::State> states{{"mean", mean_.get_view()},
                                                   {"square", mean_square_.get_view()}};
    input_basis_.add_state("input", states);
    output_basis_.add_state("output", states);
    return states;
  }

private:
  enum class RotationDirection { to_eigenbasis, from_eigenbasis };

  Index get_basis_size(Index size) const {
    return size > 1 && size <= settings_.max_size ? size : 0;
  }

  void accumulate_moments() {
    if (input_basis_) {
      train::copy_transposed(working_gradient_.get_view(), transposed_.get_view());
      input_basis_.accumulate_moments(transposed_, settings_.beta2);
    }
    if (output_basis_) {
      output_basis_.accumulate_moments(working_gradient_, settings_.beta2);
    }
  }

  void rotate(Matrix<T>& matrix, RotationDirection direction) {
    if (input_basis_) {
      multiply(to_strided_view(direction == RotationDirection::to_eigenbasis
                                   ? input_basis_.get_row_vectors()
                                   : input_basis_.get_column_vectors()),
               matrix, scratch_);
      std::swap(matrix, scratch_);
    }
    if (output_basis_) {
      multiply(to_strided_view(matrix),
               direction == RotationDirection::to_eigenbasis ? output_basis_.get_column_vectors()
                                                             : output_basis_.get_row_vectors(),
               scratch_);
      std::swap(matrix, scratch_);
    }
  }

  /// Updates both bases. The first moment is rotated exactly. The second moment can only be
  /// permuted with the basis vectors, so it is clamped from below by the squared first moment to
  /// bound the step size.
  void update_bases(Index update_number) {
    const auto min_square_ratio =
        static_cast<T>((1 - std::pow(settings_.beta2, update_number)) /
                       std::pow(1 - std::pow(settings_.beta1, update_number), 2));

    rotate(mean_, RotationDirection::from_eigenbasis);
    const std::vector<Index> rows = input_basis_.update_vectors();
    const std::vector<Index> cols = output_basis_.update_vectors();
    rotate(mean_, RotationDirection::to_eigenbasis);
    const RowsOf<T> old_squares = mean_square_.get_view();
    const RowsOf<T> mean = mean_.get_view();
    const RowsOf<T> new_squares = scratch_.get_view();
    for (Index row = 0; row < new_squares.rows; ++row) {
      for (Index col = 0; col < new_squares.cols; ++col) {
        new_squares(row, col) =
            std::max(old_squares(input_basis_ ? rows[row] : row, output_basis_ ? cols[col] : col),
                     min_square_ratio * mean(row, col) * mean(row, col));
      }
    }
    std::swap(mean_square_, scratch_);
  }

  SOAP settings_;
  Basis<T> input_basis_;
  Basis<T> output_basis_;
  Matrix<T> mean_;
  Matrix<T> mean_square_;
  Matrix<T> working_gradient_;
  Matrix<T> scratch_;
  Matrix<T> transposed_;
};

} // namespace

void SOAP::declare(Parameters& parameters) {
  declare_adam_parameters(parameters, *this);
  parameters
      .add("refresh", refresh, "The number of updates between recomputations of the eigenbases.")
      .at_least(1);
  parameters
      .add("max_size", max_size,
           "The maximum size of a matrix axis that is rotated into an eigenbasis.")
      .at_least(0);
}

std::shared_ptr<const OptimizerModel> SOAP::make() const {
  return std::make_shared<BasicOptimizerModel<SOAP, SOAPStepper>>(*this);
}

} // namespace nef
