#include <nef/expression.hpp>
#include <nef/function.hpp>

namespace nef {

Function::Function(const char* expression) : Function(Expression(Formula(expression))) {}

Function::Function(const std::string& expression) : Function(Expression(Formula(expression))) {}

Function Function::constant(const Array& value) {
  return Expression(Formula("constant"), Constants({{"constant", value}}));
}

} // namespace nef
