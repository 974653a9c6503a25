#include "framework/expression/compiler.hpp"
#include "framework/expression/expression_error.hpp"
#include "framework/expression/interpreter.hpp"
#include "framework/expression/lexer.hpp"
#include "framework/expression/names.hpp"

#include <algorithm>
#include <array>

namespace nef {

using namespace expression;

namespace {

constexpr std::array<std::string_view, 4> index_names{"i", "j", "k", "l"};

std::shared_ptr<const Formula::Tree> parse_shared(std::string_view text, bool limit_length) {
  return with_expression_context(text, [&] {
    if (limit_length && text.size() > max_text_bytes) {
      reject_expression(
          ErrorCode::limit_exceeded,
          "the expression has {} bytes, but the limit is {}; put the numbers in an array file",
          text.size(), max_text_bytes);
    }
    return std::make_shared<const Formula::Tree>(parse(text));
  });
}

/// Compiles `formula` to a program whose input is an index into an array with `rank` axes.
Program compile_over_indices(const Formula& formula, Index rank, const Scope& scope) {
  const std::span<const std::string_view> variables = std::span(index_names).first(rank);
  InstructionEmitter emitter;
  const SymbolicValue indices = emitter.emit_variable(Op::input, {rank});
  const SymbolicValue result = compile(formula.get_tree(), emitter, [&](std::size_t name_index) {
    const std::string& name = formula.get_names()[name_index];
    const Index axis = std::ranges::find(variables, name) - variables.begin();
    return axis < rank ? emitter.emit({.op = Op::gather, .positions = {axis}}, {}, {&indices, 1})
                       : SymbolicValue::from_constant(find_constant(name, scope, variables));
  });
  return std::move(emitter).finish(result);
}

/// Evaluates each index into `shape`, in row-major order, and writes one row of `out` per index.
void evaluate_over_indices(const Shape& shape, Evaluator& evaluator, Rows out) {
  constexpr Index chunk_rows = 1024;
  const Index rank = std::ssize(shape);
  std::vector<double> indices(std::min(chunk_rows, out.rows) * rank);
  Shape index(rank);
  for (Index first_row = 0; first_row < out.rows; first_row += chunk_rows) {
    const Rows x{indices.data(), std::min(chunk_rows, out.rows - first_row), rank, rank};
    for (Index row = 0; row < x.rows; ++row) {
      std::ranges::copy(index, x[row].begin());
      for (Index axis = rank - 1; axis >= 0 && ++index[axis] == shape[axis]; --axis) {
        index[axis] = 0;
      }
    }
    evaluator.evaluate({}, x, out.slice_rows(first_row, x.rows));
  }
}

} // namespace

Formula::Formula(std::string_view text) : tree_(parse_shared(text, true)) {}

Formula Formula::from_list(std::span<const Formula> items) {
  std::string text = "[";
  for (const Formula& item : items) {
    text += text.size() > 1 ? ", " : "";
    text += item.text();
  }
  return Formula(parse_shared(text + "]", false));
}

bool Formula::is_name(std::string_view text) {
  try {
    std::string_view remaining = text;
    const Token token = consume_token(remaining);
    return token.kind == Token::Kind::name && token.text == text;
  } catch (const ExpressionError&) {
    return false;
  }
}

const std::string& Formula::text() const { return tree_->text; }

const std::vector<std::string>& Formula::get_names() const { return tree_->names; }

bool Formula::uses_name(std::string_view name) const {
  return std::ranges::find(get_names(), name) != get_names().end();
}

Array Formula::evaluate(const Scope& scope) const {
  return with_expression_context(text(), [&] {
    InstructionEmitter emitter;
    const SymbolicValue result = compile(*tree_, emitter, [&](std::size_t name_index) {
      return SymbolicValue::from_constant(find_constant(get_names()[name_index], scope));
    });
    return result.constant.reshape(result.shape);
  });
}

Array Formula::tabulate(const Shape& shape, const Scope& scope) const {
  return with_expression_context(text(), [&] {
    if (shape.empty() || shape.size() > index_names.size()) {
      reject_expression(ErrorCode::shape_mismatch,
                        "a formula requires a shape of 1 to 4 axes (indices i, j, k and l), got {}",
                        shape.size());
    }
    const Index size = InstructionEmitter().reserve(shape);
    Program program = compile_over_indices(*this, std::ssize(shape), scope);
    const Index output_size = program.size_out();
    const std::string_view last_index = index_names[shape.size() - 1];
    if (output_size != 1 && (output_size != shape.back() || uses_name(last_index))) {
      reject_expression(ErrorCode::shape_mismatch,
                        "the formula returns {} values, expected 1, or a row of {} that does not "
                        "depend on index {}",
                        output_size, shape.back(), last_index);
    }
    Array result = Array::zeros(shape);
    if (size > 0) {
      Shape grid_shape = shape;
      grid_shape.back() /= output_size;
      evaluate_over_indices(grid_shape, *make_interpreter(std::move(program), 0, *this),
                            {result.edit().data(), size / output_size, output_size, output_size});
    }
    return result;
  });
}

} // namespace nef
