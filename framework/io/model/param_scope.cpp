#include "framework/io/model/param_scope.hpp"

#include <nef/expression.hpp>

#include <fmt/core.h>

namespace nef::reader {

void ParamScope::define(std::string_view name, Param param) {
  params_.insert_or_assign(name, std::move(param));
}

void ParamScope::define_index(std::string_view name, Index value) {
  // Declared params have positive identities, so indices use negative ones.
  define(name, {.identity = -1 - value, .value = static_cast<double>(value)});
}

const Param* ParamScope::find(std::string_view name) const {
  for (const ParamScope* scope = this; scope != nullptr; scope = scope->outer_) {
    if (const auto found = scope->params_.find(name); found != scope->params_.end()) {
      return &found->second;
    }
  }
  return nullptr;
}

std::vector<std::string> ParamScope::get_names() const {
  std::vector<std::string> names =
      outer_ != nullptr ? outer_->get_names() : std::vector<std::string>();
  for (const auto& [name, param] : params_) {
    names.emplace_back(name);
  }
  return names;
}

void check_param_name(const YamlNode& key) {
  const std::string& name = key.text;
  if (name == "t" || name == "x" || name == "pi" || name == "dt" || key.is_none()) {
    throw key.make_error(ErrorCode::invalid_value,
                         fmt::format("'{}' is a reserved name; choose another", name), name);
  }
  if (!Formula::is_name(name)) {
    throw key.make_error(
        ErrorCode::syntax,
        fmt::format("expressions cannot use '{}' as a name; use letters, digits and underscores, "
                    "start with a letter, and avoid Python's keywords",
                    name),
        name);
  }
}

std::string ValueContext::get_path() const {
  return join_path(outer != nullptr ? outer->get_path() : "", key);
}

std::string join_path(std::string_view outer, std::string_view name) {
  return std::string(outer).append(outer.empty() ? "" : ".").append(name);
}

} // namespace nef::reader
