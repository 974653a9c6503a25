#include "framework/expression/builtins.hpp"

#include "framework/expression/expression_error.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace nef::expression {
namespace {

struct Builtin {
  std::string_view name;
  std::size_t min_arguments = 1;
  std::size_t max_arguments = 1;
  SymbolicValue (*apply)(InstructionEmitter&, const Arguments&) = nullptr;
  bool takes_axis = false;
};

template <Op op>
SymbolicValue emit_elementwise(InstructionEmitter& emitter, const Arguments& arguments) {
  return emitter.emit_elementwise(op, arguments.values);
}

template <Op op>
SymbolicValue emit_reduction(InstructionEmitter& emitter, const Arguments& arguments) {
  return emitter.reduce(op, arguments[0], arguments.axis);
}

/// Emits `reduction` for one argument, or the element-wise `comparison` for several.
template <Op reduction, Op comparison>
SymbolicValue emit_extremum(InstructionEmitter& emitter, const Arguments& arguments) {
  if (arguments.size() == 1) {
    return emit_reduction<reduction>(emitter, arguments);
  }
  if (arguments.axis) {
    reject_expression(ErrorCode::conflict,
                      "min and max accept axis only with 1 array argument, got {}",
                      arguments.size());
  }
  SymbolicValue result = arguments[0];
  for (std::size_t index = 1; index < arguments.size(); ++index) {
    result = emitter.emit_elementwise(comparison, {result, arguments[index]});
  }
  return result;
}

SymbolicValue make_integer_constant(Index value) {
  return SymbolicValue::from_constant(static_cast<double>(value));
}

SymbolicValue emit_identity(InstructionEmitter& /*emitter*/, const Arguments& arguments) {
  return arguments[0];
}

SymbolicValue emit_square(InstructionEmitter& emitter, const Arguments& arguments) {
  return emitter.emit_elementwise(Op::multiply, {arguments[0], arguments[0]});
}

SymbolicValue emit_mean(InstructionEmitter& emitter, const Arguments& arguments) {
  const SymbolicValue total = emit_reduction<Op::sum>(emitter, arguments);
  const Index count = arguments[0].size() / std::max<Index>(total.size(), 1);
  return emitter.emit_elementwise(Op::divide, {total, make_integer_constant(count)});
}

SymbolicValue emit_norm(InstructionEmitter& emitter, const Arguments& arguments) {
  const SymbolicValue total =
      emitter.reduce(Op::sum, emit_square(emitter, arguments), arguments.axis);
  return emitter.emit_elementwise(Op::sqrt, {total});
}

SymbolicValue emit_round(InstructionEmitter& emitter, const Arguments& arguments) {
  if (arguments.size() == 1) {
    return emit_elementwise<Op::round>(emitter, arguments);
  }
  const auto decimals = static_cast<double>(arguments[1].require_integer("the number of decimals"));
  const SymbolicValue scale = SymbolicValue::from_constant(std::pow(10.0, std::abs(decimals)));
  const SymbolicValue scaled =
      emitter.emit_elementwise(decimals < 0 ? Op::divide : Op::multiply, {arguments[0], scale});
  return emitter.emit_elementwise(decimals < 0 ? Op::multiply : Op::divide,
                                  {emitter.emit_elementwise(Op::round, {scaled}), scale});
}

SymbolicValue emit_clip(InstructionEmitter& emitter, const Arguments& arguments) {
  const SymbolicValue lower_bounded =
      emitter.emit_elementwise(Op::maximum, {arguments[0], arguments[1]});
  return emitter.emit_elementwise(Op::minimum, {lower_bounded, arguments[2]});
}

SymbolicValue emit_dot(InstructionEmitter& emitter, const Arguments& arguments) {
  const SymbolicValue& a = arguments[0];
  const SymbolicValue& b = arguments[1];
  const bool is_aligned = a.get_rank() > 0 && b.get_rank() > 0 && a.shape.back() == b.shape.front();
  if (!is_aligned && (a.size() == 1 || b.size() == 1)) {
    return emit_elementwise<Op::multiply>(emitter, arguments);
  }
  return emitter.matmul(a, b);
}

SymbolicValue emit_outer(InstructionEmitter& emitter, const Arguments& arguments) {
  return emitter.emit_elementwise(Op::multiply, {arguments[0].reshape({arguments[0].size(), 1}),
                                                 arguments[1].reshape({arguments[1].size()})});
}

SymbolicValue emit_transpose(InstructionEmitter& emitter, const Arguments& arguments) {
  return emitter.transpose(arguments[0]);
}

SymbolicValue get_length(InstructionEmitter& /*emitter*/, const Arguments& arguments) {
  return make_integer_constant(arguments[0].get_rank() == 0 ? 1 : arguments[0].shape.front());
}

Index to_extent(const SymbolicValue& operand) {
  const Index extent = operand.require_integer("a size");
  if (extent < 0) {
    reject_expression(ErrorCode::invalid_value, "a size must be at least 0, got {}", extent);
  }
  return extent;
}

/// Converts a constant scalar or vector to a shape. If `element_count` is set, one extent may be
/// -1, and is inferred from `element_count`.
Shape to_shape(const SymbolicValue& operand, std::optional<Index> element_count = {}) {
  if (!operand.is_constant() || operand.get_rank() > 1 || operand.size() > max_rank) {
    reject_expression(ErrorCode::invalid_value,
                      "a shape must be a constant list of at most {} sizes", max_rank);
  }
  Shape shape;
  std::optional<std::size_t> inferred_axis;
  for (const double extent : operand.constant.values()) {
    const bool is_inferred = element_count && extent == -1 && !inferred_axis;
    inferred_axis = is_inferred ? shape.size() : inferred_axis;
    shape.push_back(is_inferred ? 1 : to_extent(SymbolicValue::from_constant(extent)));
  }
  const Index size = InstructionEmitter().reserve(shape);
  if (inferred_axis && size > 0) {
    shape[*inferred_axis] = *element_count / size;
  }
  return shape;
}

SymbolicValue emit_reshape(InstructionEmitter& /*emitter*/, const Arguments& arguments) {
  Shape shape = to_shape(arguments[1], arguments[0].size());
  if (count_elements(shape) != arguments[0].size()) {
    reject_expression(ErrorCode::shape_mismatch, "cannot reshape {} to {}",
                      format_shape(arguments[0].shape), format_shape(shape));
  }
  return arguments[0].reshape(std::move(shape));
}

Array make_array(InstructionEmitter& emitter, const Shape& shape, double value = 0) {
  emitter.reserve(shape);
  return Array::filled(shape, value);
}

template <int value>
SymbolicValue make_filled_array(InstructionEmitter& emitter, const Arguments& arguments) {
  return SymbolicValue::from_constant(make_array(emitter, to_shape(arguments[0]), value));
}

SymbolicValue emit_eye(InstructionEmitter& emitter, const Arguments& arguments) {
  Array result = make_array(emitter, {to_extent(arguments[0]), to_extent(arguments.values.back())});
  const Rows matrix = result.edit_matrix();
  for (Index k = 0; k < std::min(matrix.rows, matrix.cols); ++k) {
    matrix(k, k) = 1;
  }
  return SymbolicValue::from_constant(result);
}

/// Returns the constant vector [0, 1, ..., count - 1].
SymbolicValue make_index_range(InstructionEmitter& emitter, Index count) {
  Array result = make_array(emitter, {count});
  const std::span<double> values = result.edit();
  std::iota(values.begin(), values.end(), 0.0);
  return SymbolicValue::from_constant(result);
}

SymbolicValue emit_arithmetic_sequence(InstructionEmitter& emitter, Index count,
                                       const SymbolicValue& start, const SymbolicValue& step) {
  return emitter.emit_elementwise(
      Op::add,
      {emitter.emit_elementwise(Op::multiply, {make_index_range(emitter, count), step}), start});
}

SymbolicValue emit_arange(InstructionEmitter& emitter, const Arguments& arguments) {
  const auto get_constant_argument = [&](std::size_t index) {
    const std::optional<double> value = arguments[index].get_scalar();
    if (!value || !std::isfinite(*value)) {
      reject_expression(ErrorCode::invalid_value,
                        "argument {} of arange must be a finite constant; add a variable offset to "
                        "the result, as in k + arange(3)",
                        index + 1);
    }
    return *value;
  };
  const double start = arguments.size() == 1 ? 0 : get_constant_argument(0);
  const double stop = get_constant_argument(arguments.size() == 1 ? 0 : 1);
  const double step = arguments.size() == 3 ? get_constant_argument(2) : 1;
  if (step == 0) {
    reject_expression(ErrorCode::invalid_value, "the step of arange cannot be 0");
  }
  const Index count =
      to_extent(SymbolicValue::from_constant(std::max(0.0, std::ceil((stop - start) / step))));
  // As in NumPy, the effective step is the rounded difference between the first two values.
  return emit_arithmetic_sequence(emitter, count, SymbolicValue::from_constant(start),
                                  SymbolicValue::from_constant((start + step) - start));
}

SymbolicValue emit_linspace(InstructionEmitter& emitter, const Arguments& arguments) {
  if (arguments[0].size() != 1 || arguments[1].size() != 1) {
    reject_expression(ErrorCode::shape_mismatch,
                      "start and stop of linspace must be scalars, got {} and {}",
                      format_shape(arguments[0].shape), format_shape(arguments[1].shape));
  }
  const SymbolicValue start = arguments[0].reshape({});
  const SymbolicValue stop = arguments[1].reshape({});
  const Index count = to_extent(arguments[2]);
  if (count < 2) {
    return emitter.broadcast(start, {count});
  }
  const SymbolicValue step =
      emitter.emit_elementwise(Op::divide, {emitter.emit_elementwise(Op::subtract, {stop, start}),
                                            make_integer_constant(count - 1)});
  return emitter.concatenate(
      std::vector{emit_arithmetic_sequence(emitter, count - 1, start, step), stop});
}

constexpr std::size_t unlimited_arguments = max_text_bytes;

constexpr Builtin builtins[] = {
    {"abs", 1, 1, emit_elementwise<Op::abs>},
    {"arange", 1, 3, emit_arange},
    {"arccos", 1, 1, emit_elementwise<Op::arccos>},
    {"arcsin", 1, 1, emit_elementwise<Op::arcsin>},
    {"arctan", 1, 1, emit_elementwise<Op::arctan>},
    {"arctan2", 2, 2, emit_elementwise<Op::arctan2>},
    {"argmax", 1, 1, emit_reduction<Op::argmax>, true},
    {"argmin", 1, 1, emit_reduction<Op::argmin>, true},
    {"array", 1, 1, emit_identity},
    {"ceil", 1, 1, emit_elementwise<Op::ceil>},
    {"clip", 3, 3, emit_clip},
    {"cos", 1, 1, emit_elementwise<Op::cos>},
    {"cosh", 1, 1, emit_elementwise<Op::cosh>},
    {"dot", 2, 2, emit_dot},
    {"exp", 1, 1, emit_elementwise<Op::exp>},
    {"expm1", 1, 1, emit_elementwise<Op::expm1>},
    {"eye", 1, 2, emit_eye},
    {"float", 1, 1, emit_identity},
    {"floor", 1, 1, emit_elementwise<Op::floor>},
    {"hypot", 2, 2, emit_elementwise<Op::hypot>},
    {"int", 1, 1, emit_elementwise<Op::trunc>},
    {"len", 1, 1, get_length},
    {"linspace", 3, 3, emit_linspace},
    {"log", 1, 1, emit_elementwise<Op::log>},
    {"log10", 1, 1, emit_elementwise<Op::log10>},
    {"log1p", 1, 1, emit_elementwise<Op::log1p>},
    {"log2", 1, 1, emit_elementwise<Op::log2>},
    {"max", 1, unlimited_arguments, emit_extremum<Op::reduce_max, Op::maximum>, true},
    {"maximum", 2, 2, emit_elementwise<Op::maximum>},
    {"mean", 1, 1, emit_mean, true},
    {"min", 1, unlimited_arguments, emit_extremum<Op::reduce_min, Op::minimum>, true},
    {"minimum", 2, 2, emit_elementwise<Op::minimum>},
    {"norm", 1, 1, emit_norm, true},
    {"ones", 1, 1, make_filled_array<1>},
    {"outer", 2, 2, emit_outer},
    {"pow", 2, 2, emit_elementwise<Op::power>},
    {"prod", 1, 1, emit_reduction<Op::product>, true},
    {"reshape", 2, 2, emit_reshape},
    {"round", 1, 2, emit_round},
    {"sign", 1, 1, emit_elementwise<Op::sign>},
    {"sin", 1, 1, emit_elementwise<Op::sin>},
    {"sinh", 1, 1, emit_elementwise<Op::sinh>},
    {"sqrt", 1, 1, emit_elementwise<Op::sqrt>},
    {"square", 1, 1, emit_square},
    {"sum", 1, 1, emit_reduction<Op::sum>, true},
    {"tan", 1, 1, emit_elementwise<Op::tan>},
    {"tanh", 1, 1, emit_elementwise<Op::tanh>},
    {"transpose", 1, 1, emit_transpose},
    {"trunc", 1, 1, emit_elementwise<Op::trunc>},
    {"where", 3, 3, emit_elementwise<Op::select>},
    {"zeros", 1, 1, make_filled_array<0>},
};

std::string describe_arity(const Builtin& builtin) {
  if (builtin.max_arguments == unlimited_arguments) {
    return "at least 1 argument";
  }
  if (builtin.min_arguments < builtin.max_arguments) {
    return fmt::format("{} to {} arguments", builtin.min_arguments, builtin.max_arguments);
  }
  return builtin.max_arguments == 1 ? "1 argument"
                                    : fmt::format("{} arguments", builtin.max_arguments);
}

} // namespace

bool is_builtin(std::string_view name) {
  return std::ranges::find(builtins, name, &Builtin::name) != std::end(builtins);
}

std::size_t find_builtin(std::string_view name) {
  std::vector<std::string> names;
  if (is_builtin(name)) {
    return std::ranges::find(builtins, name, &Builtin::name) - std::begin(builtins);
  }
  if (name.starts_with('a') && is_builtin(fmt::format("arc{}", name.substr(1)))) {
    reject_expression(ErrorCode::unknown_name, "unknown function '{}'; did you mean 'arc{}'?", name,
                      name.substr(1));
  }
  for (const Builtin& builtin : builtins) {
    names.emplace_back(builtin.name);
  }
  reject_expression(ErrorCode::unknown_name, "unknown function '{}'; {}", make_excerpt(name),
                    format_suggestion(make_excerpt(name), names));
}

void check_arguments(const SyntaxNode& call) {
  const Builtin& builtin = builtins[call.index];
  const std::size_t axis_count =
      std::ranges::count(call.children, SyntaxNode::Kind::axis, &SyntaxNode::kind);
  if (axis_count > (builtin.takes_axis ? 1 : 0)) {
    reject_expression(ErrorCode::syntax, "{} takes {} axis argument", builtin.name,
                      builtin.takes_axis ? "only one" : "no");
  }
  const std::size_t count = call.children.size() - axis_count;
  if (count < builtin.min_arguments || count > builtin.max_arguments) {
    reject_expression(
        ErrorCode::syntax, "{} takes {}, not {}{}", builtin.name, describe_arity(builtin), count,
        builtin.takes_axis && count > 1 ? "; write a list as [a, b], and an axis as axis=0" : "");
  }
}

bool returns_integer(std::size_t builtin_index) {
  return builtins[builtin_index].name == "len" || builtins[builtin_index].name == "int";
}

SymbolicValue call_builtin(std::size_t builtin_index, InstructionEmitter& emitter,
                           const Arguments& arguments) {
  return builtins[builtin_index].apply(emitter, arguments);
}

} // namespace nef::expression
