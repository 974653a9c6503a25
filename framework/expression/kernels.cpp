#include "framework/expression/kernels.hpp"

#include "framework/expression/expression_error.hpp"
#include "framework/expression/vector_math.hpp"

#include <algorithm>
#include <cmath>
#include <functional>

namespace nef::expression {
namespace {

double compute_modulo(double a, double b) {
  const double remainder = std::fmod(a, b);
  if (remainder == 0) {
    return std::copysign(0.0, b);
  }
  return (remainder < 0) != (b < 0) ? remainder + b : remainder;
}

/// Computes Python's `a // b`. Unlike floor(a / b), it is consistent with `compute_modulo`:
/// 1 // 0.1 is 9.
double compute_floor_quotient(double a, double b) {
  if (b == 0) {
    return a / b;
  }
  const double remainder = std::fmod(a, b);
  const bool is_truncated_upward = remainder != 0 && (remainder < 0) != (b < 0);
  const double quotient = (a - remainder) / b - (is_truncated_upward ? 1 : 0);
  if (quotient == 0) {
    return std::copysign(0.0, a / b);
  }
  const double floored = std::floor(quotient);
  return quotient - floored > 0.5 ? floored + 1 : floored;
}

// Both functions propagate NaN.
double compute_minimum(double a, double b) { return a < b || std::isnan(a) ? a : b; }
double compute_maximum(double a, double b) { return a > b || std::isnan(a) ? a : b; }

double compute_sign(double a) { return a > 0 ? 1 : a < 0 ? -1 : a + 0.0; }

/// Calls `visit(out[k], a[k], b[k])` for each k < `count`. An operand with stride 0 is broadcast.
template <class Visit>
void for_each_pair(double* out, Index count, const double* a, Index a_stride, const double* b,
                   Index b_stride, const Visit& visit) {
  if (a_stride == 0) {
    const double scalar = *a;
    for (Index k = 0; k < count; ++k) {
      visit(out[k], scalar, b[k]);
    }
  } else if (b_stride == 0) {
    const double scalar = *b;
    for (Index k = 0; k < count; ++k) {
      visit(out[k], a[k], scalar);
    }
  } else {
    for (Index k = 0; k < count; ++k) {
      visit(out[k], a[k], b[k]);
    }
  }
}

template <class F> Kernel make_unary_kernel(bool is_scalar, F /*stateless*/) {
  if (is_scalar) {
    return [](const KernelCall& call) { *call.out = F()(*call.operands[0].data); };
  }
  return [](const KernelCall& call) {
    const double* a = call.operands[0].data;
    std::transform(a, a + call.size * call.row_count, call.out, F());
  };
}

/// Returns a unary kernel that calls `apply_simd_function` for at least `min_simd_size` elements.
template <class F> Kernel make_simd_kernel(bool is_scalar, F function) {
  if (is_scalar) {
    return make_unary_kernel(true, function);
  }
  return [](const KernelCall& call) {
    if (call.size < min_simd_size) {
      make_unary_kernel(false, F())(call);
    } else {
      apply_simd_function(call.instruction->op, call.operands[0].data, call.out,
                          call.size * call.row_count);
    }
  };
}

template <class F> void apply_binary(const KernelCall& call) {
  const Operand& a = call.operands[0];
  const Operand& b = call.operands[1];
  const auto assign = [](double& out, double left, double right) { out = F()(left, right); };
  // The inner loop iterates over rows, or over elements if there is only one row.
  const bool is_single_row = call.row_count == 1;
  for (Index k = 0; k < (is_single_row ? 1 : call.size); ++k) {
    for_each_pair(call.out + k * call.row_count, is_single_row ? call.size : call.row_count,
                  a.get_element(k), is_single_row ? a.element_stride : a.row_stride,
                  b.get_element(k), is_single_row ? b.element_stride : b.row_stride, assign);
  }
}

template <class F> Kernel make_binary_kernel(bool is_scalar, F /*stateless*/) {
  if (is_scalar) {
    return [](const KernelCall& call) {
      *call.out = F()(*call.operands[0].data, *call.operands[1].data);
    };
  }
  return apply_binary<F>;
}

/// Fills `call.out` with `get_value(element, row)`.
template <class Value> void fill_output(const KernelCall& call, const Value& get_value) {
  if (call.row_count == 1) {
    for (Index k = 0; k < call.size; ++k) {
      call.out[k] = get_value(k, 0);
    }
    return;
  }
  for (Index k = 0; k < call.size; ++k) {
    for (Index row = 0; row < call.row_count; ++row) {
      call.out[k * call.row_count + row] = get_value(k, row);
    }
  }
}

void copy_elements(const KernelCall& call) { fill_output(call, call.operands[0]); }

void gather_elements(const KernelCall& call) {
  const Index* offsets = call.instruction->positions.data();
  fill_output(call, [&](Index k, Index row) { return call.operands[0](offsets[k], row); });
}

void look_up_elements(const KernelCall& call) {
  const Index* offsets = call.instruction->positions.data();
  if (call.row_count == 1 && call.operands[1].size == 1) {
    const double* base = call.operands[0].data + static_cast<Index>(*call.operands[1].data);
    fill_output(call, [&](Index k, Index /*row*/) { return base[offsets[k]]; });
    return;
  }
  fill_output(call, [&](Index k, Index row) {
    return call.operands[0](offsets[k] + static_cast<Index>(call.operands[1](k, row)), row);
  });
}

void check_index(const KernelCall& call) {
  const auto length = static_cast<double>(call.instruction->length);
  fill_output(call, [&](Index k, Index row) {
    const double index = call.operands[0](k, row);
    const bool is_integer = index == std::floor(index);
    if (is_integer && index >= -length && index < length) {
      return index < 0 ? index + length : index;
    }
    if (call.operands[1](0, row) == 0) {
      return 0.0;
    }
    if (!is_integer) {
      reject_expression(ErrorCode::invalid_value,
                        "an index must be an integer, got {}; use floor or round", index);
    }
    reject_expression(ErrorCode::index_out_of_range,
                      "index {} is out of range for {} items; indices run from 0 to {}", index,
                      length, length - 1);
  });
}

void select_elements(const KernelCall& call) {
  fill_output(call, [&](Index k, Index row) {
    const double if_true = call.operands[1](k, row);
    const double if_false = call.operands[2](k, row);
    return call.operands[0](k, row) != 0 ? if_true : if_false;
  });
}

template <class F> Kernel make_reduction_kernel(F /*stateless*/) {
  return [](const KernelCall& call) {
    const Index length = call.instruction->length;
    fill_output(call, [&](Index k, Index row) {
      double total = call.operands[0](k * length, row);
      for (Index item = 1; item < length; ++item) {
        total = F()(total, call.operands[0](k * length + item, row));
      }
      return total;
    });
  };
}

/// Finds the index of the first NaN in each segment, or else of the first extremum under `Compare`.
template <class Compare> void find_extremum_index(const KernelCall& call) {
  const Index length = call.instruction->length;
  fill_output(call, [&](Index k, Index row) {
    const auto get_value = [&](Index item) { return call.operands[0](k * length + item, row); };
    Index best_index = 0;
    for (Index item = 1; item < length && !std::isnan(get_value(best_index)); ++item) {
      best_index = Compare()(get_value(item), get_value(best_index)) || std::isnan(get_value(item))
                       ? item
                       : best_index;
    }
    return static_cast<double>(best_index);
  });
}

/// Computes the vector-matrix product `a` * `b` from `first_column`, in groups of `width` columns
/// so that the sums stay in registers. Returns the first column that was not computed.
template <Index width>
Index multiply_columns(const double* a, ConstRows b, Index first_column, double* out) {
  for (; first_column + width <= b.cols; first_column += width) {
    std::array<double, width> totals{};
    for (Index inner_index = 0; inner_index < b.rows; ++inner_index) {
      for (Index j = 0; j < width; ++j) {
        totals[j] += a[inner_index] * b(inner_index, first_column + j);
      }
    }
    std::ranges::copy(totals, out + first_column);
  }
  return first_column;
}

/// Computes a matrix product. Both loop orders sum each element in ascending inner index.
void multiply_matrices(const KernelCall& call) {
  const Operand& a = call.operands[0];
  const Operand& b = call.operands[1];
  const Index length = call.instruction->length;
  const Index column_count = b.size / length;
  const auto accumulate = [](double& out, double left, double right) { out += left * right; };
  for (Index i = 0; i * column_count < call.size; ++i) {
    double* out = call.out + i * column_count * call.row_count;
    if (call.row_count == 1) {
      const double* left = a.get_element(i * length);
      const ConstRows right{b.data, length, column_count, column_count};
      const Index next_column =
          multiply_columns<4>(left, right, multiply_columns<32>(left, right, 0, out), out);
      multiply_columns<1>(left, right, next_column, out);
      continue;
    }
    std::fill_n(out, column_count * call.row_count, 0.0);
    for (Index inner_index = 0; inner_index < length; ++inner_index) {
      for (Index j = 0; j < column_count; ++j) {
        for_each_pair(out + j * call.row_count, call.row_count,
                      a.get_element(i * length + inner_index), a.row_stride,
                      b.get_element(inner_index * column_count + j), b.row_stride, accumulate);
      }
    }
  }
}

} // namespace

Kernel select_kernel(Op op, bool is_scalar) {
  // clang-format off
  switch (op) {
  case Op::constant: case Op::input: case Op::time: case Op::dt: break;

  case Op::gather:       return gather_elements;
  case Op::concatenate:  return is_scalar ? make_unary_kernel(true, std::identity()) : copy_elements;
  case Op::lookup:       return look_up_elements;
  case Op::index:        return check_index;
  case Op::sum:          return make_reduction_kernel(std::plus());
  case Op::product:      return make_reduction_kernel(std::multiplies());
  case Op::reduce_min:   return make_reduction_kernel([](double a, double b) { return compute_minimum(a, b); });
  case Op::reduce_max:   return make_reduction_kernel([](double a, double b) { return compute_maximum(a, b); });
  case Op::argmin:       return find_extremum_index<std::less<>>;
  case Op::argmax:       return find_extremum_index<std::greater<>>;
  case Op::matmul:       return multiply_matrices;
  case Op::select:       return select_elements;

  case Op::add:          return make_binary_kernel(is_scalar, std::plus());
  case Op::subtract:     return make_binary_kernel(is_scalar, std::minus());
  case Op::multiply:     return make_binary_kernel(is_scalar, std::multiplies());
  case Op::divide:       return make_binary_kernel(is_scalar, std::divides());
  case Op::floor_divide: return make_binary_kernel(is_scalar, [](double a, double b) { return compute_floor_quotient(a, b); });
  case Op::modulo:       return make_binary_kernel(is_scalar, [](double a, double b) { return compute_modulo(a, b); });
  case Op::power:        return make_binary_kernel(is_scalar, [](double a, double b) { return std::pow(a, b); });
  case Op::minimum:      return make_binary_kernel(is_scalar, [](double a, double b) { return compute_minimum(a, b); });
  case Op::maximum:      return make_binary_kernel(is_scalar, [](double a, double b) { return compute_maximum(a, b); });
  case Op::arctan2:      return make_binary_kernel(is_scalar, [](double a, double b) { return std::atan2(a, b); });
  case Op::hypot:        return make_binary_kernel(is_scalar, [](double a, double b) { return std::hypot(a, b); });
  case Op::less:         return make_binary_kernel(is_scalar, std::less());
  case Op::less_equal:   return make_binary_kernel(is_scalar, std::less_equal());
  case Op::equal:        return make_binary_kernel(is_scalar, std::equal_to());
  case Op::not_equal:    return make_binary_kernel(is_scalar, std::not_equal_to());

  case Op::negate:       return make_unary_kernel(is_scalar, std::negate());
  case Op::abs:          return make_unary_kernel(is_scalar, [](double a) { return std::abs(a); });
  case Op::sign:         return make_unary_kernel(is_scalar, [](double a) { return compute_sign(a); });
  case Op::floor:        return make_unary_kernel(is_scalar, [](double a) { return std::floor(a); });
  case Op::ceil:         return make_unary_kernel(is_scalar, [](double a) { return std::ceil(a); });
  case Op::round:        return make_unary_kernel(is_scalar, [](double a) { return std::nearbyint(a); });
  case Op::trunc:        return make_unary_kernel(is_scalar, [](double a) { return std::trunc(a); });
  case Op::sqrt:         return make_unary_kernel(is_scalar, [](double a) { return std::sqrt(a); });
  case Op::exp:          return make_simd_kernel(is_scalar, [](double a) { return std::exp(a); });
  case Op::expm1:        return make_unary_kernel(is_scalar, [](double a) { return std::expm1(a); });
  case Op::log:          return make_simd_kernel(is_scalar, [](double a) { return std::log(a); });
  case Op::log1p:        return make_unary_kernel(is_scalar, [](double a) { return std::log1p(a); });
  case Op::log2:         return make_unary_kernel(is_scalar, [](double a) { return std::log2(a); });
  case Op::log10:        return make_unary_kernel(is_scalar, [](double a) { return std::log10(a); });
  case Op::sin:          return make_simd_kernel(is_scalar, [](double a) { return std::sin(a); });
  case Op::cos:          return make_simd_kernel(is_scalar, [](double a) { return std::cos(a); });
  case Op::tan:          return make_unary_kernel(is_scalar, [](double a) { return std::tan(a); });
  case Op::arcsin:       return make_unary_kernel(is_scalar, [](double a) { return std::asin(a); });
  case Op::arccos:       return make_unary_kernel(is_scalar, [](double a) { return std::acos(a); });
  case Op::arctan:       return make_unary_kernel(is_scalar, [](double a) { return std::atan(a); });
  case Op::sinh:         return make_unary_kernel(is_scalar, [](double a) { return std::sinh(a); });
  case Op::cosh:         return make_unary_kernel(is_scalar, [](double a) { return std::cosh(a); });
  case Op::tanh:         return make_simd_kernel(is_scalar, [](double a) { return std::tanh(a); });
  }
  // clang-format on
  return nullptr;
}

} // namespace nef::expression
