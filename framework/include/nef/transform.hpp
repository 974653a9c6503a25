#pragma once

#include <nef/distribution.hpp>
#include <nef/plugin.hpp>

#include <memory>

namespace nef {

/// A linear map that is not stored as a dense matrix. It is not thread-safe.
class LinearOperator {
public:
  virtual ~LinearOperator() = default;

  /// Applies the map to each row of `in` (n x size_in) and overwrites that row of `out` (n x
  /// size_out), without allocating. A row's result must not depend on n.
  virtual void apply(ConstRows in, Rows out) = 0;
  /// Applies the transposed map like `apply`, from n x size_out to n x size_in. Training uses it.
  virtual void apply_transposed(ConstRows in, Rows out) = 0;
};

/// The output and input sizes of a transform.
struct TransformShape {
  Index size_out = 0;
  Index size_in = 0;
};

/// The plug-in interface of a connection's linear transform.
class TransformModel : public PluginBase {
public:
  static constexpr Family family = Family::transform;

  /// Throws ModelError, naming both sizes, if the transform does not support `shape`.
  virtual void check(const TransformShape& shape) const = 0;
  /// Returns the values that define the map, using only `random` for randomness. Checkpoints store
  /// them, and a probe of `weights` records them.
  virtual Array weights(const TransformShape& shape, const Random& random) const = 0;
  /// Returns whether `weights` is a scalar, a diagonal or a matrix. Only dense transforms can
  /// learn.
  virtual bool dense() const { return false; }
  /// Creates the operator of a transform that is not dense, from the result of `weights`. The
  /// operator may refer to this object, which must outlive it.
  virtual std::unique_ptr<LinearOperator> make_operator(const TransformShape& shape,
                                                        const Array& weights) const = 0;
};

using TransformType = Plugin<TransformModel>;

/// A connection's transform: a scalar, a diagonal, a size_out x size_in matrix, a distribution to
/// sample that matrix from, or a plug-in. It is unset by default, which denotes the identity.
class Transform {
public:
  Transform() = default;
  template <class = void> Transform(std::initializer_list<double> diagonal) : values_(diagonal) {}
  Transform(std::initializer_list<std::initializer_list<double>> rows) : values_(rows) {}
  template <std::convertible_to<Values> T> Transform(const T& values) : values_(values) {}
  Transform(TransformType type) : type_(std::move(type)) {}
  template <PluginOf<TransformModel> T> Transform(T type) : type_(std::move(type)) {}

  bool has_value() const { return values_.has_value() || type_; }
  const Values& values() const { return values_; }
  const TransformType& type() const { return type_; }
  bool dense() const { return !type_ || type_->dense(); }

  /// Throws ModelError, naming both sizes, if the transform does not support `shape`.
  void check(const TransformShape& shape) const;
  /// Returns the values that define the map. For a dense transform, they are a size_out x size_in
  /// matrix or, if `shape` is square, possibly a scalar (rank 0, and 1.0 if unset) or a diagonal
  /// (rank 1). If size_in is 1 and size_out is greater, a scalar or vector is expanded to a column.
  /// Throws like `check`.
  Array weights(const TransformShape& shape, const Random& random) const;

private:
  Values values_;
  TransformType type_;
};

} // namespace nef
