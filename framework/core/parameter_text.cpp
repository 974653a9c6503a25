#include "framework/core/parameter_text.hpp"

#include <nef/distribution.hpp>
#include <nef/function.hpp>

#include <fmt/format.h>

#include <functional>

namespace nef {
namespace {

struct ParameterFormatter {
  DetailLevel detail;

  std::string operator()(double value) const { return fmt::to_string(value); }
  std::string operator()(Index value) const { return fmt::to_string(value); }
  std::string operator()(bool value) const { return fmt::to_string(value); }
  std::string operator()(const std::string& text) const { return text; }

  std::string operator()(const Array& array) const {
    constexpr Index max_displayed_values = 16;
    const std::span<const double> values = array.values();
    if (!array.has_value()) {
      return {};
    }
    if (array.rank() == 0) {
      return (*this)(values.front());
    }
    if (array.rank() == 1 && array.size() <= max_displayed_values) {
      return fmt::format("[{}]", fmt::join(values, ", "));
    }
    if (detail == DetailLevel::brief) {
      return format_shape(array.shape());
    }
    const std::string_view bytes(reinterpret_cast<const char*>(values.data()), values.size_bytes());
    return fmt::format("{} #{:x}", format_shape(array.shape()),
                       std::hash<std::string_view>{}(bytes));
  }
  std::string operator()(const Values& values) const {
    return values.distribution() ? (*this)(values.distribution()) : (*this)(values.array());
  }
  std::string operator()(const Function& function) const {
    if (!function) {
      return {};
    }
    return detail == DetailLevel::brief ? function->text() : function->key();
  }
  std::string operator()(const AnyPlugin& plugin) const {
    if (!plugin.has_value()) {
      return {};
    }
    return detail == DetailLevel::brief ? plugin.to_string() : plugin.key();
  }

  template <class T> std::string operator()(const std::optional<T>& value) const {
    return value ? (*this)(*value) : std::string();
  }
  template <class Key, class T> std::string operator()(const std::pair<Key, T>& entry) const {
    return (*this)(entry.first) + ": " + (*this)(entry.second);
  }
  template <class T> std::string operator()(const std::vector<T>& list) const {
    return format_list(list, requires(const T& item) { item.second; } ? "{}" : "[]");
  }
  std::string operator()(const NamedValues& named_values) const {
    return format_list(named_values, "{}");
  }

  template <class List> std::string format_list(const List& list, std::string_view brackets) const {
    std::string text;
    for (const auto& item : list) {
      text += (text.empty() ? "" : ", ") + (*this)(item);
    }
    return list.empty() ? text : brackets.front() + text + brackets.back();
  }
};

} // namespace

std::string format_parameter_value(const Parameter& parameter, DetailLevel detail) {
  return std::visit([&](const auto* value) { return ParameterFormatter{detail}(*value); },
                    parameter.member);
}

} // namespace nef
