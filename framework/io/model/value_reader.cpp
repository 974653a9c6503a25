#include "framework/io/model/value_reader.hpp"

#include "framework/io/model/limits.hpp"
#include "framework/io/model/literals.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

namespace nef::reader {
namespace {

/// Returns the text of the magnitude constraint on integers, if `value` violates only that.
std::string_view describe_integer_limit(double value) {
  return std::round(value) == value ? " of magnitude at most 2^53" : "";
}

} // namespace

/// Adapts a ParamScope to the Scope interface of expressions.
class ValueReader::ScopeView final : public Scope {
public:
  /// Evaluates the params of `formula` eagerly, so that a chain of params never recurses inside the
  /// expression evaluator.
  ScopeView(ValueReader& reader, const ParamScope& scope, const Formula& formula,
            std::span<const std::string_view> hidden_names)
      : scope_(scope) {
    for (const std::string& name : formula.get_names()) {
      const bool is_hidden = std::ranges::find(hidden_names, name) != hidden_names.end();
      if (const Param* param = is_hidden ? nullptr : reader.lookup_param(name, scope)) {
        values_.emplace(name, reader.evaluate_param(*param));
      }
    }
  }

  Array find(std::string_view name) const override {
    const auto found = values_.find(name);
    return found != values_.end() ? found->second : Array();
  }
  std::vector<std::string> get_names() const override { return scope_.get_names(); }

private:
  const ParamScope& scope_;
  NamedArrays values_;
};

double ValueReader::read_number(const YamlNode& node, const ValueContext& context) {
  if (!node.is_scalar() || node.is_none() || parse_boolean_literal(node.text)) {
    throw node.make_type_error(context.key, "a number");
  }
  const std::optional<double> literal = parse_number_literal(node.text);
  const Array array = literal ? Array() : read_constant(node, context);
  if (!literal && array.size() != 1) {
    throw node.make_error(ErrorCode::invalid_type,
                          fmt::format("{} must be a number, but '{}' is {}", context.key, node.text,
                                      format_shape(array.shape())),
                          context.key);
  }
  const double value = literal ? *literal : array[0];
  if (std::isnan(value)) {
    throw node.make_error(
        ErrorCode::not_finite,
        fmt::format("{} must be a number, but '{}' is NaN", context.key, node.text), context.key);
  }
  return value;
}

Index ValueReader::read_integer(const YamlNode& node, const ValueContext& context) {
  if (const auto literal = parse_integer_literal(resolve(node, context).node->text)) {
    return *literal;
  }
  const double value = read_number(node, context);
  if (const auto integer = to_integer(value)) {
    return *integer;
  }
  throw node.make_error(ErrorCode::invalid_value,
                        fmt::format("{} must be an integer{}, not {}{}", context.key,
                                    describe_integer_limit(value), value,
                                    parse_number_literal(node.text) || std::round(value) == value
                                        ? ""
                                        : "; use // or round()"),
                        context.key);
}

std::vector<Index> ValueReader::read_integers(const YamlNode& node, const ValueContext& context) {
  const Array values = read_finite_array(node, context);
  if (values.rank() > 1) {
    throw node.make_error(ErrorCode::shape_mismatch,
                          fmt::format("{} must be a flat list of integers, not {}", context.key,
                                      format_shape(values.shape())),
                          context.key);
  }
  std::vector<Index> integers;
  for (const double value : values.values()) {
    const auto integer = to_integer(value);
    if (!integer) {
      throw node.make_error(ErrorCode::invalid_value,
                            fmt::format("{} must be a list of integers{}, but contains {}",
                                        context.key, describe_integer_limit(value), value),
                            context.key);
    }
    integers.push_back(*integer);
  }
  return integers;
}

bool ValueReader::read_boolean(const YamlNode& node, const ValueContext& context) {
  if (const auto literal = parse_boolean_literal(node.text)) {
    return *literal;
  }
  const bool is_bare_name =
      Formula::is_name(node.text) && lookup_param(node.text, *context.scope) == nullptr;
  const double value = node.is_scalar() && !is_bare_name ? read_number(node, context) : -1;
  if (value != 0 && value != 1) {
    throw node.make_type_error(context.key, "true or false");
  }
  return value == 1;
}

const std::string& ValueReader::read_text(const YamlNode& node, const ValueContext& context) {
  if (!node.is_scalar()) {
    throw node.make_type_error(context.key, "text");
  }
  return node.text;
}

std::string ValueReader::interpolate_text(const YamlNode& node, const ValueContext& context) {
  std::string_view remaining = read_text(node, context);
  std::string result;
  for (std::size_t open_offset = 0;
       (open_offset = remaining.find_first_of("{}")) != std::string_view::npos;) {
    const std::size_t close_offset = remaining.find('}', open_offset);
    if (close_offset == open_offset || close_offset == std::string_view::npos) {
      throw node.make_error(ErrorCode::syntax,
                            fmt::format("the braces in '{}' are unbalanced", node.text),
                            context.key);
    }
    const std::string_view expression =
        remaining.substr(open_offset + 1, close_offset - open_offset - 1);
    const Array value =
        node.with_error_location([&] { return evaluate(expression, *context.scope); });
    const auto integer = value.size() == 1 ? to_integer(value[0]) : std::nullopt;
    if (!integer) {
      throw node.make_error(ErrorCode::invalid_value,
                            fmt::format("{{{}}} must be an integer{}, not {}", expression,
                                        value.size() == 1 ? describe_integer_limit(value[0]) : "",
                                        value.size() == 1 ? fmt::format("{}", value[0])
                                                          : format_shape(value.shape())),
                            context.key);
    }
    result.append(remaining.substr(0, open_offset)).append(std::to_string(*integer));
    remaining.remove_prefix(close_offset + 1);
  }
  return result.append(remaining);
}

std::filesystem::path ValueReader::read_path(const YamlNode& node, const ValueContext& context) {
  const ScopedNode name = resolve(node, context);
  return *paths_
              .insert(name.node->file->resolve_relative_path(
                  interpolate_text(*name.node, name.context)))
              .first;
}

Function ValueReader::read_function(const YamlNode& node, const ValueContext& context) {
  if (!is_variable(node, context)) {
    return Function::constant(read_finite_array(node, context));
  }
  const ScopedNode resolved = resolve(node, context);
  const YamlNode& source = *resolved.node;
  return functions_.get_or_read(source, *resolved.context.scope, log_, [&] {
    // The simulator supplies dt, which a host may still change.
    constexpr std::string_view hidden_names[] = {"dt"};
    const Formula parsed = read_formula(source, resolved.context);
    return source.with_error_location([&] {
      return Function(
          Expression(parsed, ScopeView(*this, *resolved.context.scope, parsed, hidden_names)));
    });
  });
}

bool ValueReader::is_variable(const YamlNode& node, const ValueContext& context) {
  const ScopedNode resolved = resolve(node, context);
  const YamlNode& source = *resolved.node;
  if (source.is_scalar() && !source.is_none() && !parse_number_literal(source.text)) {
    const Formula parsed = read_formula(source, resolved.context);
    return parsed.uses_name("t") || parsed.uses_name("x");
  }
  return std::ranges::any_of(source.items, [&](const YamlNode* item) {
    return resolved.context.scope->find(item->text) == nullptr &&
           is_variable(*item, resolved.context);
  });
}

Formula ValueReader::read_formula(const YamlNode& node, const ValueContext& context) {
  if (node.is_scalar()) {
    return node.with_error_location([&] { return get_cached_formula(node.text); });
  }
  if (!node.is_list()) {
    throw node.make_type_error(context.key, "an expression or a list of them");
  }
  if (const auto found = list_formulas_.find(&node); found != list_formulas_.end()) {
    return found->second;
  }
  std::vector<Formula> items;
  Index byte_count = 0;
  for (const YamlNode* item : node.items) {
    byte_count += std::ssize(items.emplace_back(read_formula(*item, context)).text());
  }
  if (byte_count > limits::max_list_bytes) {
    throw node.make_error(
        ErrorCode::limit_exceeded,
        fmt::format(
            "the list of expressions has {} bytes, which exceeds the limit of {} bytes; use arrays",
            byte_count, limits::max_list_bytes));
  }
  return list_formulas_
      .emplace(&node, node.with_error_location([&] { return Formula::from_list(items); }))
      .first->second;
}

const Formula& ValueReader::get_cached_formula(std::string_view text) {
  return formulas_.try_emplace(std::string(text), text).first->second;
}

Array ValueReader::evaluate(std::string_view expression, const ParamScope& scope) {
  if (const auto literal = parse_number_literal(expression)) {
    return *literal;
  }
  if (const Param* param = lookup_param(expression, scope)) {
    return evaluate_param(*param);
  }
  return evaluate(get_cached_formula(expression), scope);
}

Array ValueReader::evaluate(const Formula& formula, const ParamScope& scope,
                            const Shape* table_shape) {
  if (table_shape == nullptr) {
    return formula.evaluate(ScopeView(*this, scope, formula, {}));
  }
  constexpr std::string_view indices[] = {"i", "j", "k", "l"};
  const auto hidden_names =
      std::span(indices).first(std::min(table_shape->size(), std::size(indices)));
  return formula.tabulate(*table_shape, ScopeView(*this, scope, formula, hidden_names));
}

const Param* ValueReader::lookup_param(std::string_view name, const ParamScope& scope) {
  const Param* param = scope.find(name);
  log_.add(name, param != nullptr ? param->identity : 0);
  if (param != nullptr) {
    param->is_used = true;
  }
  return param;
}

ScopedNode ValueReader::resolve(const YamlNode& node, const ValueContext& context) {
  ScopedNode resolved{&node, context};
  for (Index depth = 0; resolved.node->is_scalar(); ++depth) {
    const Param* param = lookup_param(resolved.node->text, *resolved.context.scope);
    if (param == nullptr || param->node == nullptr) {
      break;
    }
    if (depth > limits::max_param_depth) {
      // Throws an error that describes the cycle, if there is one.
      evaluate_param(*param);
    }
    resolved = {param->node, ValueContext::from_param(*param)};
  }
  return resolved;
}

const Array& ValueReader::evaluate_param(const Param& param) {
  if (!param.value.has_value() && !param.error) {
    check_dependency_cycle(param);
    const LookupLog::ScopedRedirect log_suppression(log_, nullptr);
    evaluation_stack_.push_back(&param);
    try {
      param.value = read_constant(*param.node, ValueContext::from_param(param));
    } catch (const ModelError& error) {
      param.error = error.with_context(param.path, nullptr);
    }
    evaluation_stack_.pop_back();
  }
  if (param.error) {
    throw ModelError(*param.error);
  }
  return param.value;
}

void ValueReader::check_dependency_cycle(const Param& param) const {
  if (auto first = std::ranges::find(evaluation_stack_, &param); first != evaluation_stack_.end()) {
    std::string cycle;
    for (; first != evaluation_stack_.end(); ++first) {
      cycle += (*first)->path + " -> ";
    }
    throw param.node->make_error(
        ErrorCode::cycle,
        fmt::format(
            "params depend on each other in a cycle ({}{}); give one of them an independent value",
            cycle, param.path));
  }
  if (std::ssize(evaluation_stack_) >= limits::max_param_depth) {
    throw param.node->make_error(
        ErrorCode::limit_exceeded,
        fmt::format("the dependency chain of params exceeds the limit of {} levels",
                    limits::max_param_depth));
  }
}

} // namespace nef::reader
