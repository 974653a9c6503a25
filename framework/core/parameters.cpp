#include <nef/parameters.hpp>

#include "framework/core/parameter_text.hpp"

#include <nef/distribution.hpp>
#include <nef/error.hpp>
#include <nef/function.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace nef {
namespace {

/// A visitor that validates the value of one parameter.
struct ParameterValidator {
  const Parameter& parameter;

  [[noreturn]] void reject_value(ErrorCode code, const std::string& constraint,
                                 const std::string& value) const {
    throw ModelError(code, fmt::format("{} must be {}, not {}", parameter.name, constraint, value),
                     std::string(parameter.name));
  }

  void check_required(bool has_value) const {
    if (parameter.is_required && !has_value) {
      throw ModelError(ErrorCode::missing_value, fmt::format("{} is required", parameter.name),
                       std::string(parameter.name));
    }
  }

  void operator()(double value) const {
    if (std::isnan(value) || (std::isinf(value) && !parameter.may_be_infinite)) {
      reject_value(ErrorCode::not_finite, "a finite number", fmt::to_string(value));
    }
    if (value < parameter.low || value > parameter.high ||
        (parameter.low_is_excluded && value == parameter.low)) {
      reject_value(ErrorCode::invalid_value, parameter.format_range(), fmt::to_string(value));
    }
  }
  void operator()(Index value) const { (*this)(static_cast<double>(value)); }
  void operator()(bool /*value*/) const {}
  void operator()(const std::string& text) const {
    if (text.empty()) {
      check_required(false);
    } else if (!parameter.choices.empty() && !std::ranges::contains(parameter.choices, text)) {
      reject_value(ErrorCode::invalid_value, parameter.format_range(), fmt::format("'{}'", text));
    }
  }
  void operator()(const Array& array) const {
    check_required(array.has_value());
    for (const double value : array.values()) {
      (*this)(value);
    }
  }
  void operator()(const Values& values) const {
    if (!values.distribution()) {
      (*this)(values.array());
    }
  }
  void operator()(const Function& function) const { check_required(static_cast<bool>(function)); }
  void operator()(const AnyPlugin& plugin) const { check_required(static_cast<bool>(plugin)); }
  void operator()(const NamedValues& named_values) const {
    for (const auto& entry : named_values) {
      (*this)(entry.second);
    }
  }
  template <class Key> void operator()(const std::pair<Key, Function>& entry) const {
    if constexpr (std::is_same_v<Key, double>) {
      (*this)(entry.first);
    }
    if (!entry.second) {
      throw ModelError(ErrorCode::missing_value,
                       fmt::format("{} has an empty function at '{}'; every entry needs a function",
                                   parameter.name, entry.first),
                       std::string(parameter.name));
    }
  }
  template <class T> void operator()(const std::optional<T>& value) const {
    check_required(value.has_value());
    if (value) {
      (*this)(*value);
    }
  }
  template <class T> void operator()(const std::vector<T>& list) const {
    check_required(!list.empty());
    for (const T& item : list) {
      (*this)(item);
    }
  }
};

} // namespace

Parameter& Parameter::required() {
  is_required = true;
  return *this;
}

Parameter& Parameter::above(double bound) {
  low = bound;
  low_is_excluded = true;
  return *this;
}

Parameter& Parameter::at_least(double bound) {
  low = bound;
  low_is_excluded = false;
  return *this;
}

Parameter& Parameter::at_most(double bound) {
  high = bound;
  return *this;
}

Parameter& Parameter::set_objects_per_unit(Index objects) {
  objects_per_unit = objects;
  return *this;
}

Parameter& Parameter::allow_infinite() {
  may_be_infinite = true;
  return *this;
}

Parameter& Parameter::one_of(std::vector<std::string> allowed_values) {
  choices = std::move(allowed_values);
  return *this;
}

void Parameter::check() const {
  std::visit([this](const auto* value) { ParameterValidator{*this}(*value); }, member);
}

std::string Parameter::format_value() const {
  return format_parameter_value(*this, DetailLevel::brief);
}

std::string Parameter::format_range() const {
  if (!choices.empty()) {
    return fmt::format("one of {}", fmt::join(choices, ", "));
  }
  std::vector<std::string> bounds;
  if (std::isfinite(low)) {
    bounds.push_back(fmt::format("{} {}", low_is_excluded ? "above" : "at least", low));
  }
  if (std::isfinite(high)) {
    bounds.push_back(fmt::format("at most {}", high));
  }
  return fmt::to_string(fmt::join(bounds, " and "));
}

const Parameter* Parameters::find(std::string_view name) const {
  const auto found = std::ranges::find(list_, name, &Parameter::name);
  return found == list_.end() ? nullptr : &*found;
}

std::vector<std::string> Parameters::get_names() const {
  std::vector<std::string> result;
  result.reserve(list_.size());
  for (const Parameter& parameter : list_) {
    result.emplace_back(parameter.name);
  }
  return result;
}

void Parameters::check() const {
  for (const Parameter& parameter : list_) {
    parameter.check();
  }
}

} // namespace nef
