#include "framework/expression/subscript.hpp"

#include "framework/expression/expression_error.hpp"

#include <algorithm>
#include <array>

namespace nef::expression {
namespace {

/// The elements selected by the subscripts added so far: a strided view of the array, plus offsets
/// computed from the indices.
class Selection {
public:
  Selection(InstructionEmitter& emitter, const SymbolicValue& array)
      : emitter_(emitter), array_(array), array_strides_(compute_strides(array.shape)) {}

  void add_new_axis() {
    shape_.push_back(1);
    strides_.push_back(0);
  }

  void add_slice(const Slice& slice) {
    const Index length = get_next_extent();
    const Index step = std::clamp(slice.step.value_or(1), -length - 1, length + 1);
    if (step == 0) {
      reject_expression(ErrorCode::invalid_value, "the step of a slice cannot be 0");
    }
    const Index min_index = step > 0 ? 0 : -1;
    const Index max_index = min_index + length;
    const auto resolve_bound = [&](std::optional<Index> requested, Index default_value) {
      return requested ? std::clamp(*requested < 0 ? *requested + length : *requested, min_index,
                                    max_index)
                       : default_value;
    };
    const Index first = resolve_bound(slice.start, step > 0 ? min_index : max_index);
    const Index stop = resolve_bound(slice.stop, step > 0 ? max_index : min_index);
    shape_.push_back(std::max<Index>(0, (stop - first + step - (step > 0 ? 1 : -1)) / step));
    strides_.push_back(step * array_strides_[axis_]);
    start_ += first * array_strides_[axis_++];
  }

  void add_index(const SymbolicValue& index, const SymbolicValue& active_mask) {
    const Index length = get_next_extent();
    if (length == 0) {
      reject_expression(ErrorCode::index_out_of_range, "an empty array cannot be indexed");
    }
    SymbolicValue offset = emitter_.emit(
        {.op = Op::index, .length = length}, index.shape,
        std::array{index, index.is_constant() ? SymbolicValue::from_constant(1.0) : active_mask});
    if (const auto stride = static_cast<double>(array_strides_[axis_++]); stride != 1) {
      offset =
          emitter_.emit_elementwise(Op::multiply, {offset, SymbolicValue::from_constant(stride)});
    }
    // As in NumPy, the index arrays' axes replace the indexed axes, or come first if a slice
    // separates two indices.
    index_axis_ = !offset_ || index_axis_ == std::ssize(shape_) ? std::ssize(shape_) : 0;
    offset_ = offset_ ? emitter_.emit_elementwise(Op::add, {*offset_, offset}) : offset;
  }

  SymbolicValue finish() {
    while (axis_ < array_.get_rank()) {
      add_slice({});
    }
    const SymbolicValue offset = broadcast_offset();
    Instruction instruction{.op = Op::lookup,
                            .positions = emitter_.compute_offsets(shape_, strides_, start_)};
    if (!offset.is_constant()) {
      return emitter_.emit(std::move(instruction), shape_, std::array{array_, offset});
    }
    instruction.op = Op::gather;
    for (Index k = 0; k < std::ssize(instruction.positions); ++k) {
      instruction.positions[k] +=
          static_cast<Index>(offset.constant[offset.constant.size() == 1 ? 0 : k]);
    }
    return emitter_.emit(std::move(instruction), shape_, {&array_, 1});
  }

private:
  Index get_next_extent() const {
    if (axis_ == array_.get_rank()) {
      reject_expression(ErrorCode::shape_mismatch, "too many indices for {}",
                        format_shape(array_.shape));
    }
    return array_.shape[axis_];
  }

  /// Inserts the index arrays' axes into the view. Returns one offset per element, or a single
  /// offset for all elements.
  SymbolicValue broadcast_offset() {
    SymbolicValue offset = offset_.value_or(SymbolicValue::from_constant(0.0));
    Shape aligned_shape = offset.shape;
    aligned_shape.resize(aligned_shape.size() + shape_.size() - index_axis_, 1);
    shape_.insert(shape_.begin() + index_axis_, offset.shape.begin(), offset.shape.end());
    strides_.insert(strides_.begin() + index_axis_, offset.shape.size(), 0);
    if (offset.size() == 1 || offset.shape == shape_) {
      return offset;
    }
    return emitter_.broadcast(offset.reshape(aligned_shape), shape_);
  }

  InstructionEmitter& emitter_;
  const SymbolicValue& array_;
  std::vector<Index> array_strides_;
  Index axis_ = 0; ///< The next axis of the array.
  Shape shape_;
  std::vector<Index> strides_;
  Index start_ = 0;
  std::optional<SymbolicValue> offset_;
  Index index_axis_ = 0;
};

} // namespace

SymbolicValue emit_subscript(InstructionEmitter& emitter, const SymbolicValue& array,
                             std::span<const Subscript> subscripts,
                             const SymbolicValue& active_mask) {
  Selection selection(emitter, array);
  for (const Subscript& item : subscripts) {
    if (const auto* slice = std::get_if<Slice>(&item)) {
      selection.add_slice(*slice);
    } else if (const auto* index = std::get_if<SymbolicValue>(&item)) {
      selection.add_index(*index, active_mask);
    } else {
      selection.add_new_axis();
    }
  }
  return selection.finish();
}

} // namespace nef::expression
