#include "framework/expression/builtins.hpp"
#include "framework/expression/expression_error.hpp"
#include "framework/expression/lexer.hpp"
#include "framework/expression/tree.hpp"

#include <array>
#include <map>

namespace nef::expression {
namespace {

using Kind = SyntaxNode::Kind;

/// Python's operator precedence levels, from lowest to highest.
enum Precedence { disjunction, conjunction, inversion, comparison, sum, product, prefix };

struct Operator {
  std::string_view text;
  Infix infix;
  Precedence precedence;
};

constexpr std::array<Operator, 15> operators{{
    {"or", Infix::logical_or, disjunction},
    {"and", Infix::logical_and, conjunction},
    {"<", Infix::less, comparison},
    {"<=", Infix::less_equal, comparison},
    {">", Infix::greater, comparison},
    {">=", Infix::greater_equal, comparison},
    {"==", Infix::equal, comparison},
    {"!=", Infix::not_equal, comparison},
    {"+", Infix::add, sum},
    {"-", Infix::subtract, sum},
    {"*", Infix::multiply, product},
    {"/", Infix::divide, product},
    {"//", Infix::floor_divide, product},
    {"%", Infix::modulo, product},
    {"@", Infix::matmul, product},
}};

Kind get_chain_kind(Precedence precedence) {
  if (precedence == comparison) {
    return Kind::comparison;
  }
  return precedence < comparison ? Kind::logic : Kind::arithmetic;
}

SyntaxNode wrap_in_parent(SyntaxNode child, Kind kind) {
  SyntaxNode parent{.kind = kind};
  parent.children.push_back(std::move(child));
  return parent;
}

/// A recursive descent parser, with precedence climbing for infix operators.
class Parser {
public:
  explicit Parser(std::string_view text) : text_(text), remaining_(text) { advance(); }

  Formula::Tree parse() {
    if (token_.kind == Token::Kind::end) {
      reject_expression(ErrorCode::syntax, "the expression is empty");
    }
    SyntaxNode root = parse_expression();
    if (token_.kind != Token::Kind::end) {
      reject_token("an operator");
    }
    return {std::string(text_), std::move(names_), std::move(root)};
  }

private:
  void advance() {
    previous_token_ = token_;
    token_ = consume_token(remaining_);
  }

  bool is_at(std::string_view symbol) const { return token_.text == symbol; }

  bool accept(std::string_view symbol) {
    const bool found = is_at(symbol);
    if (found) {
      advance();
    }
    return found;
  }

  void expect(std::string_view symbol) {
    if (!accept(symbol)) {
      reject_token(fmt::format("'{}'", symbol));
    }
  }

  std::string_view get_error_hint() const {
    if (previous_token_.text == "lambda") {
      return "; write only the body of the function, in terms of t and x";
    }
    if (is_at("for")) {
      return "; comprehensions are not supported, so use arange(n), or an array with a formula";
    }
    if (is_at("=")) {
      return "; compare with ==";
    }
    if (is_at(",")) {
      return "; write a list as [a, b], and a decimal number as 0.5";
    }
    const bool starts_value = token_.kind != Token::Kind::symbol || is_at("(");
    return starts_value ? "; write * to multiply" : "";
  }

  [[noreturn]] void reject_token(std::string_view expected) const {
    if (token_.kind == Token::Kind::end) {
      reject_expression(ErrorCode::syntax, "expected {} after '{}', but the expression ends",
                        expected, make_excerpt(previous_token_.text));
    }
    if (previous_token_.text.empty()) {
      reject_expression(ErrorCode::syntax, "expected {}, not '{}'", expected,
                        make_excerpt(token_.text));
    }
    reject_expression(ErrorCode::syntax, "expected {} after '{}', not '{}'{}", expected,
                      make_excerpt(previous_token_.text), make_excerpt(token_.text),
                      get_error_hint());
  }

  void increment_depth() {
    if (++depth_ > max_depth) {
      reject_expression(
          ErrorCode::limit_exceeded,
          "the nesting depth exceeds the limit of {}; move subexpressions into params", max_depth);
    }
  }

  template <class Parse> SyntaxNode parse_nested(const Parse& parse) {
    increment_depth();
    SyntaxNode result = parse();
    --depth_;
    return result;
  }

  SyntaxNode parse_inner_expression() {
    return parse_nested([&] { return parse_expression(); });
  }

  SyntaxNode parse_expression() {
    SyntaxNode value = parse_operation(disjunction);
    if (!accept("if")) {
      return value;
    }
    SyntaxNode conditional_node = wrap_in_parent(std::move(value), Kind::conditional);
    conditional_node.children.push_back(parse_operation(disjunction));
    expect("else");
    conditional_node.children.push_back(parse_inner_expression());
    return conditional_node;
  }

  const Operator* peek_operator() const {
    for (const Operator& candidate : operators) {
      if (is_at(candidate.text)) {
        return &candidate;
      }
    }
    return nullptr;
  }

  /// Parses an expression whose operators have a precedence of at least `min_precedence`.
  SyntaxNode parse_operation(int min_precedence) {
    SyntaxNode left = min_precedence <= inversion && accept("not")
                          ? wrap_in_parent(parse_nested([&] { return parse_operation(inversion); }),
                                           Kind::logical_not)
                          : parse_factor();
    const Operator* next = peek_operator();
    while (next != nullptr && next->precedence >= min_precedence) {
      const Precedence precedence = next->precedence;
      left = wrap_in_parent(std::move(left), get_chain_kind(precedence));
      for (; next != nullptr && next->precedence == precedence; next = peek_operator()) {
        advance();
        left.children.push_back(parse_operation(precedence + 1));
        left.children.back().infix = next->infix;
      }
    }
    return left;
  }

  SyntaxNode parse_factor() {
    const auto parse_inner_factor = [&] { return parse_nested([&] { return parse_factor(); }); };
    if (accept("-")) {
      return wrap_in_parent(parse_inner_factor(), Kind::negation);
    }
    if (accept("+")) {
      return parse_inner_factor();
    }
    SyntaxNode base = parse_postfix();
    if (!accept("**") && !accept("^")) {
      return base;
    }
    SyntaxNode power = wrap_in_parent(std::move(base), Kind::arithmetic);
    power.children.push_back(parse_inner_factor());
    power.children.back().infix = Infix::power;
    return power;
  }

  SyntaxNode parse_postfix() {
    const int outer_depth = depth_;
    SyntaxNode value = parse_atom();
    while (is_at("[") || is_at(".")) {
      value = is_at("[") ? parse_subscript(std::move(value)) : parse_attribute(std::move(value));
      increment_depth();
    }
    depth_ = outer_depth;
    return value;
  }

  SyntaxNode parse_attribute(SyntaxNode value) {
    const std::string_view qualifier = previous_token_.text;
    advance();
    if (qualifier == "np" || qualifier == "numpy" || qualifier == "math") {
      reject_expression(ErrorCode::syntax,
                        "functions and constants take no module prefix; remove '{}.'", qualifier);
    }
    if (!accept("T")) {
      reject_expression(ErrorCode::unknown_name,
                        "the only attribute is .T; write a function as sum(x), not x.sum()");
    }
    SyntaxNode call = wrap_in_parent(std::move(value), Kind::call);
    call.index = find_builtin("transpose");
    return call;
  }

  SyntaxNode parse_subscript(SyntaxNode array) {
    advance();
    if (is_at("]")) {
      reject_token("an index");
    }
    return parse_items(wrap_in_parent(std::move(array), Kind::subscript), "]",
                       &Parser::parse_index);
  }

  SyntaxNode parse_index() {
    const auto parse_slice_bound = [&] {
      return accept("None") || is_at(":") || is_at(",") || is_at("]") ? SyntaxNode()
                                                                      : parse_inner_expression();
    };
    if (is_at(",")) {
      reject_token("an index");
    }
    SyntaxNode first = parse_slice_bound();
    if (!is_at(":")) {
      return first;
    }
    SyntaxNode slice = wrap_in_parent(std::move(first), Kind::slice);
    while (slice.children.size() < 3) {
      slice.children.push_back(accept(":") ? parse_slice_bound() : SyntaxNode());
    }
    return slice;
  }

  SyntaxNode parse_argument() {
    std::string_view lookahead = remaining_;
    if (token_.kind != Token::Kind::name || consume_token(lookahead).text != "=") {
      return parse_inner_expression();
    }
    if (!accept("axis")) {
      reject_expression(ErrorCode::unknown_name, "the only keyword argument is axis; remove '{}='",
                        make_excerpt(token_.text));
    }
    advance();
    return wrap_in_parent(parse_inner_expression(), Kind::axis);
  }

  /// Appends comma-separated items to `parent`, up to and including `closing_token`.
  SyntaxNode parse_items(SyntaxNode parent, std::string_view closing_token,
                         SyntaxNode (Parser::*parse_item)()) {
    while (!is_at(closing_token)) {
      parent.children.push_back((this->*parse_item)());
      if (!accept(",")) {
        break;
      }
    }
    expect(closing_token);
    return parent;
  }

  SyntaxNode parse_atom() {
    const Token token = token_;
    if (token.kind == Token::Kind::integer || token.kind == Token::Kind::real) {
      advance();
      return {.kind = token.kind == Token::Kind::real ? Kind::real : Kind::integer,
              .number = token.number};
    }
    if (token.kind == Token::Kind::name) {
      advance();
      return accept("(") ? parse_call(token.text) : make_name_node(token.text);
    }
    if (accept("[")) {
      return parse_items({.kind = Kind::list}, "]", &Parser::parse_inner_expression);
    }
    if (!accept("(")) {
      reject_token("a value");
    }
    SyntaxNode first = parse_inner_expression();
    if (accept(",")) {
      return parse_items(wrap_in_parent(std::move(first), Kind::list), ")",
                         &Parser::parse_inner_expression);
    }
    expect(")");
    return first;
  }

  SyntaxNode parse_call(std::string_view function) {
    SyntaxNode result = parse_items({.kind = Kind::call, .index = find_builtin(function)}, ")",
                                    &Parser::parse_argument);
    check_arguments(result);
    return result;
  }

  SyntaxNode make_name_node(std::string_view identifier) {
    const auto [entry, inserted] = name_indices_.try_emplace(identifier, names_.size());
    if (inserted) {
      names_.emplace_back(identifier);
    }
    return {.kind = Kind::name, .index = entry->second};
  }

  std::string_view text_;
  std::string_view remaining_;
  Token token_;
  Token previous_token_;
  int depth_ = 0;
  std::vector<std::string> names_;
  std::map<std::string_view, std::size_t> name_indices_;
};

} // namespace

Formula::Tree parse(std::string_view text) { return Parser(text).parse(); }

} // namespace nef::expression
