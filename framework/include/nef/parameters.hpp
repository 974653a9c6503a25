#pragma once

#include <nef/array.hpp>

#include <limits>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

namespace nef {

class AnyPlugin;
class Function;
class Values;

using NamedValues = std::map<std::string, Values, std::less<>>;
using NamedFunctions = std::vector<std::pair<std::string, Function>>;
/// Functions of `t`, constants included, each with the time at which it starts.
using Timeline = std::vector<std::pair<double, Function>>;

/// A declared parameter: its name, a non-owning pointer to the member that stores it, and its
/// constraints. The constraint setters return `*this` for chaining, and bounds apply to each
/// element.
struct Parameter {
  using Member = std::variant<double*, std::optional<double>*, Index*, std::optional<Index>*, bool*,
                              std::optional<bool>*, std::string*, std::vector<std::string>*,
                              std::vector<Index>*, Array*, Values*, NamedValues*, Function*,
                              NamedFunctions*, Timeline*, AnyPlugin*>;

  std::string_view name{};
  Member member{};
  std::string_view help{};
  bool is_required = false;
  bool may_be_infinite = false;
  bool low_is_excluded = false;
  double low = -std::numeric_limits<double>::infinity();
  double high = std::numeric_limits<double>::infinity();
  std::vector<std::string> choices{};
  Index objects_per_unit = 0;

  /// Marks the parameter as having no default.
  Parameter& required();
  /// Requires values greater than `bound`.
  Parameter& above(double bound);
  /// Requires values greater than or equal to `bound`.
  Parameter& at_least(double bound);
  /// Requires values less than or equal to `bound`.
  Parameter& at_most(double bound);
  /// Allows infinite values. NaN is always rejected.
  Parameter& allow_infinite();
  /// Requires each string to be one of `allowed_values`.
  Parameter& one_of(std::vector<std::string> allowed_values);
  /// Declares that a network adds `objects` objects per unit of this size parameter. They are
  /// counted against a model file's object limit before any is created.
  Parameter& set_objects_per_unit(Index objects);

  /// Throws ModelError, naming the parameter, its value and the constraint, if the value is
  /// invalid.
  void check() const;
  /// Returns the current value in model-file syntax, or an empty string if it is unset.
  std::string format_value() const;
  /// Returns the constraint, such as "above 0", or an empty string if there is none.
  std::string format_range() const;
};

/// The parameters of one object, in declaration order. Validation, the model reader and `nefsim
/// list` all use this list.
class Parameters {
public:
  /// Declares a parameter that is stored in `member`. `name`, `member` and `help` must outlive the
  /// list, so pass string literals. The returned reference is valid until the next `add`.
  template <class T> Parameter& add(std::string_view name, T& member, std::string_view help) {
    return list_.emplace_back(Parameter{.name = name, .member = &member, .help = help});
  }

  /// Returns the parameters that `object.declare` adds, if it exists. They point into `object`.
  template <class T> static Parameters from_object(T& object) {
    Parameters parameters;
    if constexpr (requires { object.declare(parameters); }) {
      object.declare(parameters);
    }
    return parameters;
  }

  auto begin() const { return list_.begin(); }
  auto end() const { return list_.end(); }
  /// Returns the parameter named `name`, or null if there is none.
  const Parameter* find(std::string_view name) const;
  std::vector<std::string> get_names() const;
  /// Throws ModelError for the first invalid parameter.
  void check() const;

private:
  std::vector<Parameter> list_;
};

} // namespace nef
