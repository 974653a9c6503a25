#include "framework/expression/names.hpp"

#include "framework/expression/builtins.hpp"
#include "framework/expression/expression_error.hpp"

#include <limits>
#include <numbers>

namespace nef {

void Constants::set(std::string_view name, Array value) {
  values_.insert_or_assign(std::string(name), std::move(value));
}

Array Constants::find(std::string_view name) const {
  if (const auto found = values_.find(name); found != values_.end()) {
    return found->second;
  }
  return outer_ != nullptr ? outer_->find(name) : Array();
}

std::vector<std::string> Constants::get_names() const {
  std::vector<std::string> result =
      outer_ != nullptr ? outer_->get_names() : std::vector<std::string>();
  for (const auto& entry : values_) {
    result.push_back(entry.first);
  }
  return result;
}

namespace expression {

Array find_constant(std::string_view name, const Scope& scope,
                    std::span<const std::string_view> variables) {
  constexpr std::pair<std::string_view, double> builtin_constants[] = {
      {"pi", std::numbers::pi},
      {"e", std::numbers::e},
      {"inf", std::numeric_limits<double>::infinity()},
      {"True", 1},
      {"False", 0}};

  if (Array value = scope.find(name); value.has_value()) {
    return value;
  }
  for (const auto& [constant_name, value] : builtin_constants) {
    if (name == constant_name) {
      return value;
    }
  }
  if (name == "t" || name == "x") {
    reject_expression(ErrorCode::unknown_name,
                      "variable '{}' is not defined in a constant expression", name);
  }
  if (is_builtin(name)) {
    reject_expression(ErrorCode::invalid_type,
                      "'{0}' is a function, expected a value; write a call such as {0}(x)", name);
  }
  std::vector<std::string> known_names = scope.get_names();
  known_names.insert(known_names.end(), variables.begin(), variables.end());
  known_names.emplace_back("pi");
  reject_expression(ErrorCode::unknown_name, "unknown name '{}'; {}", make_excerpt(name),
                    format_suggestion(make_excerpt(name), known_names));
}

} // namespace expression
} // namespace nef
