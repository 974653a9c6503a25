#pragma once

#include <nef/array.hpp>
#include <nef/function.hpp>
#include <nef/program.hpp>

#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

// The expression language is described in docs/expressions.md. Every error is a ModelError that
// quotes the expression and has no key or location.
namespace nef {

/// The interface that resolves an expression's named constants. They shadow built-in constants such
/// as `pi`.
class Scope {
public:
  virtual ~Scope() = default;

  /// Returns the value of `name`, or an unset array if it is unknown. The value may be computed
  /// lazily, and exceptions propagate unchanged.
  virtual Array find(std::string_view name) const = 0;
  /// Returns all names in the scope. It is called only to suggest a name in an error message.
  virtual std::vector<std::string> get_names() const = 0;
};

/// A scope of stored values, which shadow those of an optional `outer` scope. The outer scope must
/// outlive this one.
class Constants final : public Scope {
public:
  Constants() = default;
  explicit Constants(NamedArrays values, const Scope* outer = nullptr)
      : values_(std::move(values)), outer_(outer) {}

  /// Adds or replaces the constant `name`.
  void set(std::string_view name, Array value);
  Array find(std::string_view name) const override;
  std::vector<std::string> get_names() const override;

private:
  NamedArrays values_;
  const Scope* outer_ = nullptr;
};

/// A parsed expression whose names are not yet resolved. Copies share one immutable syntax tree.
class Formula {
public:
  /// Parses `text`. Throws ModelError on a syntax error.
  explicit Formula(std::string_view text);
  /// Returns the formula "[a, b, ...]" of `items`. Items are concatenated, except that a list of
  /// lists is a matrix.
  static Formula from_list(std::span<const Formula> items);
  /// Returns whether `text` is a valid name for a constant.
  static bool is_name(std::string_view text);

  const std::string& text() const;
  /// Returns the distinct names that are used other than as functions, including `t`, `x` and `pi`.
  const std::vector<std::string>& get_names() const;
  bool uses_name(std::string_view name) const;

  /// Evaluates the formula. `scope` must define `dt` if it is used. The caller must check the
  /// result for non-finite values.
  Array evaluate(const Scope& scope = Constants()) const;
  /// Returns an array of `shape` whose element (i, j, k) is the formula's value for those indices.
  /// The names `i`, `j` and `k` shadow those of `scope`.
  Array tabulate(const Shape& shape, const Scope& scope = Constants()) const;

  struct Tree;
  /// Returns the syntax tree, whose type is private to the library.
  const Tree& get_tree() const { return *tree_; }

private:
  explicit Formula(std::shared_ptr<const Tree> tree) : tree_(std::move(tree)) {}

  std::shared_ptr<const Tree> tree_;
};

/// A formula as a function of the time `t`, in seconds, and the vector `x`. Its result is
/// flattened.
class Expression final : public FunctionSource {
public:
  /// Copies the constants that `formula` uses from `scope`. If `scope` does not define `dt`, the
  /// simulator's time step is used. Throws ModelError for an unknown name.
  explicit Expression(Formula formula, const Scope& scope = Constants());

  /// Compiles the formula for an input of `size_in` elements, resolving shapes and folding
  /// constants. Throws ModelError if the formula is invalid for that size.
  Program compile(Index size_in) const;

  Index size_out(Index size_in) const override;
  std::unique_ptr<Evaluator> bind(Index size_in, Index size_out, double dt) const override;
  bool pure() const override { return true; }
  bool uses_time() const override { return formula_.uses_name("t"); }
  bool uses_input() const override { return formula_.uses_name("x"); }
  std::string text() const override { return formula_.text(); }
  std::string key() const override;

private:
  Formula formula_;
  std::vector<Array> constants_; ///< One per name of the formula; unset for a variable.
};

} // namespace nef
