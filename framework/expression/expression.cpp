#include "framework/expression/compiler.hpp"
#include "framework/expression/expression_error.hpp"
#include "framework/expression/interpreter.hpp"
#include "framework/expression/names.hpp"

#include <array>

namespace nef {

using namespace expression;

namespace {

SymbolicValue emit_named_variable(std::string_view name, Index size_in,
                                  InstructionEmitter& emitter) {
  if (name != "x") {
    return emitter.emit_variable(name == "t" ? Op::time : Op::dt, {});
  }
  if (size_in == 0) {
    reject_expression(ErrorCode::missing_value,
                      "x is empty because size_in is 0; set the node's size_in");
  }
  return emitter.emit_variable(Op::input, {size_in});
}

} // namespace

Expression::Expression(Formula formula, const Scope& scope) : formula_(std::move(formula)) {
  constexpr std::array<std::string_view, 3> variables{"t", "x", "dt"};
  with_expression_context(formula_.text(), [&] {
    for (const std::string& name : formula_.get_names()) {
      if (name == "t" || name == "x") {
        constants_.emplace_back();
      } else {
        constants_.push_back(name == "dt" ? scope.find(name)
                                          : find_constant(name, scope, variables));
      }
    }
  });
}

Program Expression::compile(Index size_in) const {
  return with_expression_context(formula_.text(), [&] {
    InstructionEmitter emitter;
    const SymbolicValue result =
        expression::compile(formula_.get_tree(), emitter, [&](std::size_t index) {
          return constants_[index].has_value()
                     ? SymbolicValue::from_constant(constants_[index])
                     : emit_named_variable(formula_.get_names()[index], size_in, emitter);
        });
    return std::move(emitter).finish(result);
  });
}

Index Expression::size_out(Index size_in) const { return compile(size_in).size_out(); }

std::unique_ptr<Evaluator> Expression::bind(Index size_in, Index size_out, double dt) const {
  Program program = compile(size_in);
  with_expression_context(formula_.text(), [&] {
    if (program.size_out() != size_out) {
      reject_expression(ErrorCode::shape_mismatch, "the expression returns {}, but size_out is {}",
                        format_shape({program.size_out()}), size_out);
    }
  });
  return make_interpreter(std::move(program), dt, formula_);
}

std::string Expression::key() const {
  std::string result = formula_.text();
  for (const Array& constant : constants_) {
    result += ';';
    for (const Index extent : constant.shape()) {
      result += fmt::format("{}x", extent);
    }
    for (const double value : constant.values()) {
      result += fmt::format("{},", value);
    }
  }
  return result;
}

} // namespace nef
