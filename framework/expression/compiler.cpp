#include "framework/expression/compiler.hpp"

#include "framework/expression/builtins.hpp"
#include "framework/expression/expression_error.hpp"
#include "framework/expression/subscript.hpp"

#include <algorithm>
#include <cmath>

namespace nef::expression {
namespace {

using Kind = SyntaxNode::Kind;

bool is_list(const SyntaxNode& node) { return node.kind == Kind::list; }

/// Returns whether `node` would have the type int in Python, assuming that its value is an integer.
bool has_integer_type(const SyntaxNode& node) {
  const auto preserves_integer_type = [](const SyntaxNode& child) {
    return child.infix != Infix::divide && has_integer_type(child);
  };
  switch (node.kind) {
  case Kind::integer:
  case Kind::name:
    return true;
  case Kind::call:
    return returns_integer(node.index);
  case Kind::negation:
  case Kind::arithmetic:
    return std::ranges::all_of(node.children, preserves_integer_type);
  default:
    return false;
  }
}

/// Throws ExpressionError if Python would evaluate a multiplication in `chain` as list repetition.
/// `right` is the value of operand `index`, and `left` is the value of the operands before it.
void reject_list_repetition(const SyntaxNode& chain, std::size_t index, const SymbolicValue& left,
                            const SymbolicValue& right) {
  const std::span<const SyntaxNode> preceding_operands(chain.children.data(), index);
  const SyntaxNode& operand = chain.children[index];
  std::optional<double> count;
  if (index == 1 && is_list(preceding_operands[0]) && has_integer_type(operand) &&
      right.get_rank() == 0) {
    count = right.get_scalar();
  } else if (is_list(operand) && left.get_rank() == 0 &&
             std::ranges::all_of(preceding_operands, [](const SyntaxNode& factor) {
               return factor.infix != Infix::divide && has_integer_type(factor);
             })) {
    count = left.get_scalar();
  }
  if (count && *count == std::floor(*count)) {
    reject_expression(ErrorCode::invalid_type,
                      "Python would repeat a list that is multiplied by the integer {}; write "
                      "array([...]) to scale the list, or ones({}) to repeat a value",
                      *count, std::abs(*count));
  }
}

class Compiler {
public:
  Compiler(std::size_t name_count, InstructionEmitter& emitter, const Resolver& resolve)
      : emitter_(emitter), resolve_(resolve), resolved_names_(name_count) {}

  SymbolicValue compile_node(const SyntaxNode& node) {
    switch (node.kind) {
    case Kind::integer:
    case Kind::real:
      return SymbolicValue::from_constant(node.number);
    case Kind::name:
      return resolve_name(node.index);
    case Kind::list:
      return compile_list(node);
    case Kind::negation:
      return emitter_.emit_elementwise(Op::negate, {compile_node(node.children[0])});
    case Kind::logical_not:
      return emit_is_zero(compile_node(node.children[0]));
    case Kind::arithmetic:
      return compile_arithmetic(node);
    case Kind::comparison:
      return compile_comparison(node);
    case Kind::logic:
      return compile_logic(node);
    case Kind::conditional:
      return compile_conditional(node);
    case Kind::call:
      return compile_call(node);
    case Kind::subscript:
      return compile_subscript(node);
    default:
      reject_expression(ErrorCode::syntax, "expected a value");
    }
  }

private:
  SymbolicValue resolve_name(std::size_t index) {
    if (!resolved_names_[index]) {
      resolved_names_[index] = resolve_(index);
    }
    return *resolved_names_[index];
  }

  SymbolicValue emit_is_zero(const SymbolicValue& operand) {
    return emitter_.emit_elementwise(Op::equal, {operand, SymbolicValue::from_constant(0.0)});
  }

  /// Compiles `node`, whose value is used only if some element of `condition` has the truth value
  /// `expected_truth`. Otherwise its run-time index checks are disabled.
  SymbolicValue compile_guarded(const SymbolicValue& condition, bool expected_truth,
                                const SyntaxNode& node) {
    const SymbolicValue outer_mask = active_mask_;
    SymbolicValue condition_mask = emitter_.emit_elementwise(
        expected_truth ? Op::not_equal : Op::equal, {condition, SymbolicValue::from_constant(0.0)});
    condition_mask = condition_mask.size() == 1 ? condition_mask.reshape({})
                                                : emitter_.reduce(Op::sum, condition_mask);
    active_mask_ = outer_mask.get_scalar() == 1
                       ? condition_mask
                       : emitter_.emit_elementwise(Op::minimum, {outer_mask, condition_mask});
    SymbolicValue result = compile_node(node);
    active_mask_ = outer_mask;
    return result;
  }

  SymbolicValue compile_list(const SyntaxNode& node) {
    const bool has_rows = std::ranges::all_of(node.children, is_list);
    std::vector<SymbolicValue> items;
    items.reserve(node.children.size());
    for (const SyntaxNode& child : node.children) {
      items.push_back(compile_node(child));
      if (has_rows && items.back().shape != items.front().shape) {
        reject_expression(ErrorCode::shape_mismatch,
                          "row {} has {}, but row 1 has {}; all rows must have the same size",
                          items.size(), format_shape(items.back().shape),
                          format_shape(items.front().shape));
      }
    }
    if (has_rows) {
      for (SymbolicValue& item : items) {
        item.shape.insert(item.shape.begin(), 1);
      }
    }
    return emitter_.concatenate(items);
  }

  SymbolicValue emit_infix(Infix infix, const SymbolicValue& a, const SymbolicValue& b) {
    // clang-format off
    switch (infix) {
    case Infix::add:           return emitter_.emit_elementwise(Op::add, {a, b});
    case Infix::subtract:      return emitter_.emit_elementwise(Op::subtract, {a, b});
    case Infix::multiply:      return emitter_.emit_elementwise(Op::multiply, {a, b});
    case Infix::divide:        return emitter_.emit_elementwise(Op::divide, {a, b});
    case Infix::floor_divide:  return emitter_.emit_elementwise(Op::floor_divide, {a, b});
    case Infix::modulo:        return emitter_.emit_elementwise(Op::modulo, {a, b});
    case Infix::power:         return emitter_.emit_elementwise(Op::power, {a, b});
    case Infix::less:          return emitter_.emit_elementwise(Op::less, {a, b});
    case Infix::less_equal:    return emitter_.emit_elementwise(Op::less_equal, {a, b});
    case Infix::greater:       return emitter_.emit_elementwise(Op::less, {b, a});
    case Infix::greater_equal: return emitter_.emit_elementwise(Op::less_equal, {b, a});
    case Infix::equal:         return emitter_.emit_elementwise(Op::equal, {a, b});
    case Infix::not_equal:     return emitter_.emit_elementwise(Op::not_equal, {a, b});
    case Infix::logical_and:   return emitter_.emit_elementwise(Op::select, {a, b, a});
    case Infix::logical_or:    return emitter_.emit_elementwise(Op::select, {a, a, b});
    default:                   return emitter_.matmul(a, b);
    }
    // clang-format on
  }

  SymbolicValue compile_arithmetic(const SyntaxNode& chain) {
    SymbolicValue result = compile_node(chain.children[0]);
    for (std::size_t index = 1; index < chain.children.size(); ++index) {
      const SymbolicValue operand = compile_node(chain.children[index]);
      if (chain.children[index].infix == Infix::multiply) {
        reject_list_repetition(chain, index, result, operand);
      }
      result = emit_infix(chain.children[index].infix, result, operand);
    }
    return result;
  }

  SymbolicValue compile_comparison(const SyntaxNode& chain) {
    const SymbolicValue first = compile_node(chain.children[0]);
    SymbolicValue left = compile_node(chain.children[1]);
    SymbolicValue result = emit_infix(chain.children[1].infix, first, left);
    for (std::size_t index = 2; index < chain.children.size() && result.get_scalar() != 0;
         ++index) {
      SymbolicValue right = compile_guarded(result, true, chain.children[index]);
      result =
          emit_infix(Infix::multiply, result, emit_infix(chain.children[index].infix, left, right));
      left = std::move(right);
    }
    return result;
  }

  SymbolicValue compile_logic(const SyntaxNode& chain) {
    SymbolicValue result = compile_node(chain.children[0]);
    for (const SyntaxNode& operand : std::span(chain.children).subspan(1)) {
      const bool continue_if = operand.infix == Infix::logical_and;
      if (const std::optional<double> constant_value = result.get_scalar()) {
        result = (*constant_value != 0) == continue_if ? compile_node(operand) : result;
      } else {
        result = emit_infix(operand.infix, result, compile_guarded(result, continue_if, operand));
      }
    }
    return result;
  }

  SymbolicValue compile_conditional(const SyntaxNode& node) {
    const SymbolicValue condition = compile_node(node.children[1]);
    if (const std::optional<double> constant_value = condition.get_scalar()) {
      return compile_node(node.children[*constant_value != 0 ? 0 : 2]);
    }
    return emitter_.emit_elementwise(Op::select,
                                     {condition, compile_guarded(condition, true, node.children[0]),
                                      compile_guarded(condition, false, node.children[2])});
  }

  SymbolicValue compile_call(const SyntaxNode& node) {
    Arguments arguments;
    for (const SyntaxNode& child : node.children) {
      if (child.kind == Kind::axis) {
        arguments.axis = compile_node(child.children[0]).require_integer("an axis");
      } else {
        arguments.values.push_back(compile_node(child));
      }
    }
    return call_builtin(node.index, emitter_, arguments);
  }

  std::optional<Index> compile_slice_bound(const SyntaxNode& node) {
    if (node.kind == Kind::none) {
      return std::nullopt;
    }
    const SymbolicValue bound = compile_node(node);
    if (!bound.is_constant()) {
      reject_expression(
          ErrorCode::invalid_value,
          "the bounds of a slice must be constants; write v[k + arange(3)] for v[k:k + 3]");
    }
    return bound.require_integer("the bound of a slice");
  }

  Subscript compile_index(const SyntaxNode& node) {
    if (node.kind == Kind::none) {
      return NewAxis();
    }
    if (node.kind == Kind::slice) {
      return Slice{compile_slice_bound(node.children[0]), compile_slice_bound(node.children[1]),
                   compile_slice_bound(node.children[2])};
    }
    SymbolicValue indices = compile_node(node);
    if (indices.size() == 1 && !is_list(node)) {
      return indices.reshape({});
    }
    if (node.kind == Kind::comparison || node.kind == Kind::logic ||
        node.kind == Kind::logical_not) {
      reject_expression(ErrorCode::unsupported,
                        "a boolean mask cannot be an index, because the result size would vary; "
                        "use where(condition, x, 0)");
    }
    return indices;
  }

  SymbolicValue compile_subscript(const SyntaxNode& node) {
    const SymbolicValue array = compile_node(node.children[0]);
    std::vector<Subscript> subscripts;
    for (const SyntaxNode& child : std::span(node.children).subspan(1)) {
      subscripts.push_back(compile_index(child));
    }
    return emit_subscript(emitter_, array, subscripts, active_mask_);
  }

  InstructionEmitter& emitter_;
  const Resolver& resolve_;
  std::vector<std::optional<SymbolicValue>> resolved_names_;
  /// 0 where the enclosing conditions discard the value being compiled.
  SymbolicValue active_mask_ = SymbolicValue::from_constant(1.0);
};

} // namespace

SymbolicValue compile(const Formula::Tree& tree, InstructionEmitter& emitter,
                      const Resolver& resolve) {
  return Compiler(tree.names.size(), emitter, resolve).compile_node(tree.root);
}

} // namespace nef::expression
