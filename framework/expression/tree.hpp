#pragma once

#include <nef/expression.hpp>

#include <cstdint>
#include <string>
#include <vector>

namespace nef::expression {

constexpr std::size_t max_text_bytes = 1'000'000;
constexpr int max_depth = 100;

enum class Infix : std::uint8_t {
  none,
  add,
  subtract,
  multiply,
  divide,
  floor_divide,
  modulo,
  matmul,
  power,
  less,
  less_equal,
  greater,
  greater_equal,
  equal,
  not_equal,
  logical_and,
  logical_or,
};

/// A node of the syntax tree. Operator chains are stored flat, so only nesting increases the depth.
struct SyntaxNode {
  enum class Kind : std::uint8_t {
    integer,     ///< `number`, written without a point or an exponent.
    real,        ///< `number`.
    name,        ///< `index` is an index into `Formula::Tree::names`.
    none,        ///< None, or an omitted slice bound or step.
    list,        ///< One child per item.
    negation,    ///< One child.
    logical_not, ///< One child.
    arithmetic,  ///< Operands, combined left to right by their `infix`.
    comparison,  ///< Operands of a chained comparison, as in Python.
    logic,       ///< Operands of `and` or `or`.
    conditional, ///< Value if true, condition, value if false.
    call,        ///< Arguments; `index` is the result of `find_builtin`.
    axis,        ///< The argument `axis=child`.
    subscript,   ///< The array, then one child per index.
    slice,       ///< Start, stop, step.
  };

  Kind kind = Kind::none;
  Infix infix = Infix::none; ///< The operator between the previous sibling and this node.
  double number = 0;
  std::size_t index = 0;
  std::vector<SyntaxNode> children{};
};

} // namespace nef::expression

struct nef::Formula::Tree {
  std::string text;
  std::vector<std::string> names;
  expression::SyntaxNode root;
};

namespace nef::expression {

/// Parses `text` into a syntax tree. Throws ExpressionError.
Formula::Tree parse(std::string_view text);

} // namespace nef::expression
