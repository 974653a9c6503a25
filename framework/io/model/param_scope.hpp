#pragma once

#include "framework/io/model/yaml_tree.hpp"

#include <nef/array_file.hpp>

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace nef::reader {

class ParamScope;

/// A name that values may use: a param, an index of a repeat, or `dt`.
struct Param {
  std::string path{};
  /// The defining node, and the scope in which it is evaluated. Null if `value` is predefined.
  const YamlNode* node = nullptr;
  const ParamScope* scope = nullptr;
  /// Params with equal names and identities have equal values. Never 0.
  Index identity = 0;

  /// The cached result of evaluation: an array or an error. Both are empty until first use.
  mutable Array value{};
  mutable std::optional<ModelError> error{};
  mutable bool is_used = false;
};

/// A set of params that shadow those of an outer scope. Not movable, since params point to scopes.
class ParamScope {
public:
  explicit ParamScope(const ParamScope* outer = nullptr) : outer_(outer) {}
  ParamScope(const ParamScope&) = delete;
  ParamScope& operator=(const ParamScope&) = delete;

  /// `name` must outlive the scope.
  void define(std::string_view name, Param param);
  void define_index(std::string_view name, Index value);

  const Param* find(std::string_view name) const;
  std::vector<std::string> get_names() const;
  const std::map<std::string_view, Param>& get_local_params() const { return params_; }

private:
  const ParamScope* outer_;
  std::map<std::string_view, Param> params_;
};

/// Throws ModelError unless `key` is a valid name for a param or a repeat index.
void check_param_name(const YamlNode& key);

/// Returns the shapes that an object allows for the array under `key`, in order of preference. The
/// result is empty if the shape is unconstrained.
using GetShapes = std::function<std::vector<CsvShape>(std::string_view key)>;

/// The context in which a value is read: its param scope and key path.
struct ValueContext {
  const ParamScope* scope = nullptr;
  /// The value's key, or the path of the object or param in the outermost context.
  std::string_view key{};
  const ValueContext* outer = nullptr;
  bool in_param = false;
  /// The allowed shapes of this value's direct children. Called only to disambiguate a CSV file.
  const GetShapes* get_shapes = nullptr;

  static ValueContext from_param(const Param& param) {
    return {param.scope, param.path, nullptr, true};
  }
  /// Returns the context of `inner_key`. This context must outlive the result.
  ValueContext make_child(std::string_view inner_key) const {
    return {scope, inner_key, this, in_param};
  }
  /// Returns a copy that refers to `shapes`, which must outlive the result.
  ValueContext with_shapes(const GetShapes& shapes) const {
    return {scope, key, outer, in_param, &shapes};
  }
  std::string get_path() const;
};

/// Returns "outer.name", or `name` if `outer` is empty.
std::string join_path(std::string_view outer, std::string_view name);

} // namespace nef::reader
